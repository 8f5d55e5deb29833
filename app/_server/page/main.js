// The addresses of the page.

import { byId } from "./dom.js";
import { enterGame, joinGame } from "./joining.js";
import { go, navigateWith } from "./navigation.js";
import { ignoreRepeats } from "./repeats.js";
import { reviewGame, reviewRecord } from "./review.js";
import { openStart } from "./start.js";
import { upgradeStorage } from "./storage.js";
import { openTable } from "./table.js";

byId("new-game").onclick = byId("play-again").onclick = () => go("start");
ignoreRepeats();
upgradeStorage();
navigateWith({
  start: openStart,
  join: joinGame,
  watch: enterGame,
  seat: enterGame,
  game: openTable,
  review: reviewGame,
  record: reviewRecord,
});
