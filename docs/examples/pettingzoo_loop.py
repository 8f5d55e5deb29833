"""One board game through PettingZoo: our `heuristic` in the first seat, and random play in the others."""

from morpork import agents
from morpork.envs import ankh_morpork_v0

env = ankh_morpork_v0.env(num_players=3)
env.reset(seed=1)
bot = agents.load("heuristic", game="ankh_morpork", seed=1)

for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        print(f"{agent}: {reward:+.2f} (ended by {info['ending']})")
        action = None
    elif agent == "player_0":
        action = bot.act(env.unwrapped.view(agent))
    else:
        action = env.action_space(agent).sample(observation["action_mask"])
    env.step(action)
