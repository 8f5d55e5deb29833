BEGIN TRANSACTION;
CREATE TABLE games (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL,
    revision INTEGER NOT NULL,  -- rises with each change
    changed REAL NOT NULL,  -- in seconds since 1970
    seats TEXT NOT NULL,  -- JSON: the name and agent of each
    record TEXT NOT NULL  -- JSON, as `morpork replay` reads it
);
INSERT INTO "games" VALUES('sample','ankh_morpork',4,1.79820957451715493198e+09,'[{"name": "Ann", "agent": null}, {"name": "eager", "agent": "eager"}]','{"version": 1, "game": "ankh_morpork", "names": ["Ann", "eager"], "personalities": null, "result": null, "options": {"num_players": 2}, "steps": ["player_0 is Lord de Worde", "player_1 is Lord Selachii", "player_0 draws The Ankh-Morpork Sunshine Dragon Sanctuary", "player_0 draws The Agony Aunts", "player_0 draws Rosie Palm", "player_0 draws Shonky Shop", "player_0 draws Mr Bent", "player_1 draws The Opera House", "player_1 draws Leonard of Quirm", "player_1 draws The Thieves'' Guild", "player_1 draws Queen Molly", "player_1 draws The Bank of Ankh-Morpork", "play Rosie Palm", "place a minion in Unreal Estate", "skip", "player_0 draws History Monks", "play The Bank of Ankh-Morpork", "take a loan of $10", "play Queen Molly", "place a minion in Dimwell", "demand 2 cards from player_0", "give The Ankh-Morpork Sunshine Dragon Sanctuary to player_1"]}');
CREATE TABLE notes (
    game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    thoughts TEXT NOT NULL,  -- JSON: a bot's beliefs and win estimate, for the review
    PRIMARY KEY (game_id, turn, seat)
);
INSERT INTO "notes" VALUES('sample',2,1,'{"beliefs": null, "win_estimate": null}');
CREATE TABLE tokens (
    game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    PRIMARY KEY (game_id, seat)
);
INSERT INTO "tokens" VALUES('sample',0,'9368d8ad40ec5b7673bf58865a8202b375bdfaad11ee9057265b66d16a259f23');
CREATE INDEX games_by_age ON games (changed);
COMMIT;
PRAGMA application_id = 1299345515;
PRAGMA user_version = 1;
