// A front end with no rules of its own. It keeps a table from the log's changes alone, and plays at random.

import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

type Schemas = components["schemas"];
type Change = NonNullable<Schemas["LogEntry"]["changes"]>[number];

/** How many of each thing lie on the table, by a key such as "piece,The Shades,troll". */
class Table {
  private readonly counts = new Map<string, number>();

  add(key: (string | number)[], amount: number): void {
    this.counts.set(key.join(), (this.counts.get(key.join()) ?? 0) + amount);
  }

  apply(change: Change): void {
    switch (change.kind) {
      case "piece":
      case "building":
        return this.add([change.kind, change.area, change.owner], change.amount);
      case "trouble":
      case "retired":
        return this.add([change.kind, change.area], change.amount);
      case "money":
      case "hand":
        return this.add([change.kind, change.player], change.amount);
    }
  }

  toString(): string {
    const present = [...this.counts].filter(([, count]) => count);
    return present.map(([key, count]) => `${key}: ${count}`).sort().join("\n");
  }
}

function tableOf(view: Schemas["BoardView"]): Table {
  const table = new Table();
  for (const area of view.areas) {
    area.minions.forEach((count, seat) => table.add(["piece", area.name, seat], count));
    table.add(["piece", area.name, "troll"], area.trolls);
    table.add(["piece", area.name, "demon"], area.demons);
    table.add(["trouble", area.name], Number(area.trouble));
    table.add(["retired", area.name], Number(area.retired));
    if (area.building !== null) table.add(["building", area.name, area.building], 1);
  }
  view.players.forEach((player, seat) => {
    table.add(["money", seat], player.money);
    table.add(["hand", seat], player.hand_size);
  });
  return table;
}

function answered<Data>(reply: { data?: Data; error?: Schemas["Problem"] }): Data {
  if (reply.data === undefined) throw new Error(reply.error?.detail);
  return reply.data;
}

export async function play(baseUrl: string, agent: string, rules: Schemas["NewGame"]["rules"]) {
  const client = createClient<paths>({ baseUrl });
  const seats = [{ agent }, { name: "Me" }, { agent }];
  const game = answered(await client.POST("/v1/games", { body: { seats, rules } }));
  const headers = { Authorization: `Bearer ${game.tokens[1]}` };
  const path = { id: game.id };
  const table = new Table();

  let state = answered(await client.GET("/v1/games/{id}", { headers, params: { path } }));
  for (;;) {
    const { view, log, decision } = state;
    if (view.game !== "ankh_morpork") throw new Error("this is not the board game");
    log.flatMap((entry) => entry.changes ?? []).forEach((change) => table.apply(change));
    if (`${table}` !== `${tableOf(view)}`) throw new Error(`the log gives\n${table}\nand the view\n${tableOf(view)}`);

    const doing = view.legal.filter((action) => action.kind !== "skip" && !action.unusable);
    const choices = doing.length ? doing : view.legal;
    const action = choices[decision % choices.length];
    if (action === undefined) return { decisions: decision, winners: view.result?.winners, by: view.ending?.by };
    const params = { path, query: { log_from: state.log_from + log.length } };
    const body = { action: action.id, decision };
    state = answered(await client.POST("/v1/games/{id}/actions", { headers, params, body }));
  }
}
