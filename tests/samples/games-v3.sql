BEGIN TRANSACTION;
CREATE TABLE games (
            id TEXT PRIMARY KEY,
            game TEXT NOT NULL,
            revision INTEGER NOT NULL,  -- rises with each change
            changed REAL NOT NULL,  -- in seconds since 1970
            seats TEXT NOT NULL,  -- JSON, as in a state
            record TEXT NOT NULL  -- JSON, as `morpork replay` reads it
        , finished INTEGER NOT NULL DEFAULT 0, terms TEXT NOT NULL DEFAULT '{}', notices TEXT NOT NULL DEFAULT '[]');
INSERT INTO "games" VALUES('sample','ankh_morpork',2,1.79890564790836644175e+09,'[{"name":"Ann","agent":null},{"name":"Bob","agent":"random","replaced":"silent"},{"name":"eager","agent":"eager"}]','{"version":2,"game":"ankh_morpork","names":["Ann","Bob","eager"],"personalities":null,"result":null,"options":{"num_players":3},"steps":["player_0 is Lord Vetinari","player_1 is Dragon King of Arms","player_2 is Commander Vimes","player_0 draws The Duckman","player_0 draws The Peeled Nuts","player_0 draws Mr Bent","player_0 draws The Mended Drum","player_0 draws Gaspode","player_1 draws Rincewind","player_1 draws The Seamstresses'' Guild","player_1 draws The Beggars'' Guild","player_1 draws Captain Carrot","player_1 draws Hex","player_2 draws Queen Molly","player_2 draws Here''n''Now","player_2 draws Modo","player_2 draws Shonky Shop","player_2 draws Sergeant Angua","play The Peeled Nuts","player_0 draws Harry King","play The Seamstresses'' Guild","skip","place a minion in Dolly Sisters","player_1 draws The Opera House","play Modo","discard Shonky Shop","place a minion in Unreal Estate","player_2 draws The Dysk","player_2 draws Nobby Nobbs"]}',0,'{"set_up":["seed"],"seed":7,"stand_in":"random"}','[[0,{"turn":0,"seat":null,"text":"This game was set up with a seed, so whoever made it may know its secrets.","begins_turn":false,"kind":"set_up"}],[10,{"turn":2,"seat":0,"text":"Player 0 lets a bot play for Player 1.","begins_turn":false,"kind":"replaced","player":1}]]');
CREATE TABLE notes (
            game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
            turn INTEGER NOT NULL,
            seat INTEGER NOT NULL,
            thoughts TEXT NOT NULL,  -- JSON: a bot's beliefs and win estimate, or a built-in agent to ask
            PRIMARY KEY (game_id, turn, seat)
        );
INSERT INTO "notes" VALUES('sample',2,1,'{"beliefs": null, "win_estimate": null}');
INSERT INTO "notes" VALUES('sample',3,2,'{"beliefs": null, "win_estimate": null}');
CREATE TABLE spectators (
            game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
            sha256 TEXT NOT NULL,
            may_join INTEGER NOT NULL,  -- an invitation
            PRIMARY KEY (game_id, sha256)
        );
CREATE TABLE tokens (
            game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
            seat INTEGER NOT NULL,
            sha256 TEXT NOT NULL,
            PRIMARY KEY (game_id, seat)
        );
INSERT INTO "tokens" VALUES('sample',0,'9368d8ad40ec5b7673bf58865a8202b375bdfaad11ee9057265b66d16a259f23');
INSERT INTO "tokens" VALUES('sample',1,'615c8134956558b0f99a13e2409868a5dff9c99fcdd66f164a974c87ced410b7');
CREATE INDEX games_by_age ON games (changed);
CREATE INDEX games_by_stage ON games (finished, changed);
COMMIT;
PRAGMA application_id = 1299345515;
PRAGMA user_version = 3;
