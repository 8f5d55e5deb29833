BEGIN TRANSACTION;
CREATE TABLE games (
            id TEXT PRIMARY KEY,
            game TEXT NOT NULL,
            revision INTEGER NOT NULL,  -- rises with each change
            changed REAL NOT NULL,  -- in seconds since 1970
            seats TEXT NOT NULL,  -- JSON, as in a state
            record TEXT NOT NULL  -- JSON, as `morpork replay` reads it
        , finished INTEGER NOT NULL DEFAULT 0);
INSERT INTO "games" VALUES('sample','ankh_morpork',5,1.79832045523978948592e+09,'[{"name":"Ann","agent":null},{"name":"Bob","agent":"eager","replaced":"left"},{"name":"eager","agent":"eager"},{"name":"Open seat","agent":null,"open":true}]','{"version":1,"game":"ankh_morpork","names":["Ann","Bob","eager","Open seat"],"personalities":null,"result":null,"options":{"num_players":4},"steps":["player_0 is Dragon King of Arms","player_1 is Lord Selachii","player_2 is Lord Vetinari","player_3 is Lord Rust","player_0 draws Rosie Palm","player_0 draws Sergeant Angua","player_0 draws Modo","player_0 draws Nobby Nobbs","player_0 draws Inigo Skimmer","player_1 draws The Thieves'' Guild","player_1 draws Queen Molly","player_1 draws The Agony Aunts","player_1 draws The Royal Mint","player_1 draws The Bank of Ankh-Morpork","player_2 draws Mr Pin & Mr Tulip","player_2 draws Drumknott","player_2 draws Sacharissa Cripslock","player_2 draws Hex","player_2 draws Foul Ole Ron","player_3 draws Groat","player_3 draws The Ankh-Morpork Sunshine Dragon Sanctuary","player_3 draws Dr Cruces","player_3 draws Mr Gryle","player_3 draws Mr Bent","play Rosie Palm","place a minion in Unreal Estate","skip","player_0 draws History Monks","play The Bank of Ankh-Morpork","take a loan of $10","play The Royal Mint","take $5","player_1 draws CMOT Dibbler","player_1 draws The Fools'' Guild","play Foul Ole Ron","move player_1''s minion in The Shades","move player_1''s minion in The Shades to Dimwell","play Hex","draw 3 cards","player_2 draws Rincewind","player_2 draws Librarian","player_2 draws Dr Whiteface","build in The Shades"]}',0);
CREATE TABLE notes (
            game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
            turn INTEGER NOT NULL,
            seat INTEGER NOT NULL,
            thoughts TEXT NOT NULL,  -- JSON: a bot's beliefs and win estimate, or a built-in agent to ask
            PRIMARY KEY (game_id, turn, seat)
        );
INSERT INTO "notes" VALUES('sample',2,1,'"eager"');
INSERT INTO "notes" VALUES('sample',3,2,'"eager"');
CREATE TABLE spectators (
            game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
            sha256 TEXT NOT NULL,
            may_join INTEGER NOT NULL,  -- an invitation
            PRIMARY KEY (game_id, sha256)
        );
INSERT INTO "spectators" VALUES('sample','6012faf8b9547f2b64085f1a67785e02847f2f88587e3adf0c7de04135eed6e4',1);
INSERT INTO "spectators" VALUES('sample','8a5517a3c4321bf80c5616c082e71c8e5603875cf54013f154a5a48f0c475624',0);
CREATE TABLE tokens (
            game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
            seat INTEGER NOT NULL,
            sha256 TEXT NOT NULL,
            PRIMARY KEY (game_id, seat)
        );
INSERT INTO "tokens" VALUES('sample',0,'9368d8ad40ec5b7673bf58865a8202b375bdfaad11ee9057265b66d16a259f23');
CREATE INDEX games_by_age ON games (changed);
CREATE INDEX games_by_stage ON games (finished, changed);
COMMIT;
PRAGMA application_id = 1299345515;
PRAGMA user_version = 2;
