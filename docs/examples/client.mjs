// Plays a whole game against two bots, with random moves: node client.mjs [URL] [AGENT]
const [server = "http://127.0.0.1:8000", agent = "hard"] = process.argv.slice(2);
let token = "";

async function call(path, body) {
  const reply = await fetch(new URL(`/v1${path}`, server), {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
  });
  const data = await reply.json();
  if (!reply.ok) throw new Error(data.detail);
  return data;
}

const seats = [{ name: "Me" }, { agent }, { agent }];
const game = await call("/games", { game: "ankh_morpork", seats });
token = game.tokens[0];

let state = await call(`/games/${game.id}`);
while (!state.view.result) {
  const { legal } = state.view;
  const action = legal[Math.floor(Math.random() * legal.length)].id;
  state = await call(`/games/${game.id}/actions`, { action, decision: state.decision });
}

for (const entry of state.log) console.log(entry.text);
console.log(JSON.stringify(state.view.result));
