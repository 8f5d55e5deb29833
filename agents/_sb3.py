"""A saved MaskablePPO model as a player. Loading one runs pickle, and so any code that the file holds."""

import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from scipy.special import softmax
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, create_mlp
from stable_baselines3.common.vec_env import VecNormalize

from morpork.agents._arrays import checked_arrays, checked_history
from morpork.agents._base import ObservingAgent
from morpork.agents._files import SB3_MODEL_FILE
from morpork.agents._torch.perceptron import inputs_read
from morpork.agents._torch.threads import inference, plain_torch
from morpork.common import InputError
from morpork.envs.internal import rules_class, versions_of

_STATISTICS_FILE = "vecnormalize.pkl"
_MOST_NEGATIVE_SHARE = 0.1


class Trunk(BaseFeaturesExtractor):
    """The hidden layers of our own network, shared by actor and critic. They do not read the mask.

    Saved models name this class by its import path.
    """

    def __init__(self, space: spaces.Dict, hidden: Sequence[int], inputs: int | None) -> None:
        super().__init__(space, features_dim=hidden[-1])
        self.inputs = inputs_read(inputs, spaces.flatdim(space["observation"]))
        self.layers = torch.nn.Sequential(*create_mlp(self.inputs, -1, list(hidden)))

    def forward(self, observations: dict[str, torch.Tensor]) -> torch.Tensor:
        return self.layers(observations["observation"][:, : self.inputs])


def _model_file(path: Path) -> Path:
    candidates = (path, path / SB3_MODEL_FILE, Path(f"{path}.zip"))  # SB3's `save` adds the suffix itself
    file = next((each for each in candidates if each.is_file()), None)
    if file is None:
        raise InputError(f"there is no Stable-Baselines3 model at {path}")
    return file


def load_model(path: Path, game: str) -> MaskablePPO:
    """`path` is a model's zip file, or a run folder that holds one."""
    file = _model_file(path)
    return _fitting(_read_model(file), file, game)


def _read_model(file: Path) -> MaskablePPO:
    try:
        # Loading would otherwise reseed the global generators of Python, NumPy and PyTorch.
        with plain_torch(1), torch.random.fork_rng([]):
            return MaskablePPO.load(file, device="cpu", seed=None)
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"{file}: not a whole MaskablePPO model ({error})") from error


def _fitting(model: MaskablePPO, file: Path, game: str) -> MaskablePPO:
    rules = rules_class(game)
    expected = rules.env_id()
    space = model.observation_space
    features = space.spaces.get("observation") if isinstance(space, spaces.Dict) else space
    fits = getattr(features, "shape", None) == (rules.engine.OBSERVATION_SIZE,)
    fits &= model.action_space == spaces.Discrete(rules.engine.NUM_ACTIONS)
    # Only `morpork train` records the environment; other models are judged by their shapes.
    trained_on = getattr(model, "morpork", {}).get("environment", expected if fits else "another environment")
    if trained_on != expected or not fits:
        raise InputError(f"{file}: the model was trained on {trained_on}, and does not fit {expected}")
    return model


def _read_normalised_observations(model: MaskablePPO) -> bool:
    """VecNormalize may have scaled the rewards alone, which the model's last observations show."""
    if model._last_original_obs is None:  # SB3's only trace of the wrapper in a saved model
        return False
    last = model._last_obs
    seen = np.asarray(last["observation"] if isinstance(last, dict) else last, float)
    # The game's own have flags that are exactly 1, and few features below 0.
    return not (seen == 1).any() or bool((seen < 0).mean() > _MOST_NEGATIVE_SHARE)


def _normaliser(file: Path, model: MaskablePPO) -> VecNormalize | None:
    """The statistics that the model was trained under, which SB3 keeps in a file of their own."""
    statistics = file.with_name(_STATISTICS_FILE)
    if not statistics.is_file():
        if _read_normalised_observations(model):
            raise InputError(
                f"{file} was trained under VecNormalize, and cannot play without those statistics. "
                f"Save them beside it as {_STATISTICS_FILE}"
            )
        return None
    try:
        normaliser = pickle.loads(statistics.read_bytes())
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"{statistics}: not whole VecNormalize statistics ({error})") from error
    if not isinstance(normaliser, VecNormalize) or normaliser.observation_space != model.observation_space:
        raise InputError(f"{statistics} does not hold the VecNormalize statistics of {file}")
    return normaliser


def load_agent(path: Path, game: str, seed: int | None) -> "Sb3Agent":
    """A model of `morpork train` is shown the version of the game that it was trained on."""
    file = _model_file(path)
    model = _read_model(file)
    trained_on = getattr(model, "morpork", {}).get("environment")
    game = trained_on if trained_on in versions_of(game) else game
    return Sb3Agent(_fitting(model, file, game), game, seed, _normaliser(file, model))


class Sb3Agent(ObservingAgent):
    """Samples from the policy with its own generator. The model may take the whole dict, or "observation"."""

    def __init__(
        self, model: MaskablePPO, game: str, seed: int | None, normaliser: VecNormalize | None = None
    ) -> None:
        super().__init__(seed)
        rules = rules_class(game)
        self._game, self.environment, self._normaliser = rules.name, rules.env_id(), normaliser
        self._layout = rules.engine.OBSERVATION_SIZE, rules.engine.NUM_ACTIONS, rules.env_id()
        self._policy = model.policy
        self._policy.set_training_mode(False)
        self._spaces = getattr(self._policy.observation_space, "spaces", {})
        self.history_turns = self._spaces["history"].shape[0] if "history" in self._spaces else 0

    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray, history: Any = None) -> np.ndarray:
        logits = self._logits(observation, action_mask, history)
        return (logits + self._rng.gumbel(size=logits.shape)).argmax(1)

    def probabilities(
        self, observation: np.ndarray, action_mask: np.ndarray, history: Any = None
    ) -> np.ndarray:
        return softmax(self._logits(observation, action_mask, history).astype(float), 1)

    def _logits(self, observation: np.ndarray, action_mask: np.ndarray, history: Any) -> np.ndarray:
        observation, action_mask = checked_arrays(observation, action_mask, *self._layout)
        seen = {"observation": observation, "action_mask": action_mask}
        if self.history_turns:
            seen["history"] = checked_history(history, len(observation), *self._spaces["history"].shape)
        inputs = seen if self._spaces else observation
        if self._normaliser:
            inputs = self._normaliser.normalize_obs(inputs)
        with inference(len(observation)):
            distribution = self._policy.get_distribution(self._policy.obs_to_tensor(inputs)[0])
        logits = distribution.distribution.logits.cpu().numpy()  # type: ignore[union-attr]
        return np.where(action_mask, logits, -np.inf)
