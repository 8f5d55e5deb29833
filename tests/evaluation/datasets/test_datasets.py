import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file
from torch.utils.data import DataLoader, random_split
from typer.testing import CliRunner

from morpork import InputError, agents, evaluation
from morpork._cli import app
from morpork.envs import layout
from morpork.evaluation._datasets import decisions as reading
from morpork.evaluation._datasets import files as writing
from support.records import SAMPLES


class Witness:
    """Plays at random, and keeps what it saw and did."""

    remembers = True

    def __init__(self, history_turns=0):
        self.seats, self._player, self.history_turns = {}, agents.load("random", seed=0), history_turns

    def act_batch(self, observation, action_mask, ids, first, **history):
        actions = self._player.act_batch(observation, action_mask)
        for each, *row in zip(ids, observation, action_mask, actions, *history.values(), strict=True):
            self.seats.setdefault(each, []).append(row)
        return actions


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    evaluation.collect(["heuristic", "eager"], folder, 40, 7, num_players=3)
    return folder


@pytest.mark.parametrize(
    ("options", "turns"),
    [
        ({"rules": {"starting_money": 4}}, 5),
        ({"rules": {"hand_size": 1}}, 1),
        ({"game": "narrative", "num_players": 3}, 0),
    ],
    ids=["board game", "many turns with no decision", "narrative"],
)
def test_every_decision_comes_back_as_its_agent_met_it(options, turns, tmp_path, monkeypatch):
    for module in (writing, reading):
        monkeypatch.setattr(module, "GAMES_PER_SHARD", 4)
    witness, keys = Witness(turns), ["observation", "action_mask", "action", *["history"] * bool(turns)]
    evaluation.collect(witness, tmp_path, 10, **options)
    rows, found = evaluation.load_dataset(tmp_path, history=turns)[:], set()
    for game, seat in {*zip(rows["game"].tolist(), rows["seat"].tolist(), strict=True)}:
        own = (rows["game"] == game) & (rows["seat"] == seat)
        found.add(tuple(rows[key][own].numpy().tobytes() for key in keys))
    seen = {
        tuple(np.array(each).tobytes() for each in zip(*own, strict=True)) for own in witness.seats.values()
    }
    assert found == seen
    assert len(found) == len(witness.seats) >= 30


def test_rows_have_the_personality_held_at_the_time_and_the_outcome(collected):
    rows = evaluation.load_dataset(collected)[:]
    assert rows["personality"].equal(rows["observation"][:, layout("ankh_morpork")["personality"]].argmax(1))
    is_same_game = rows["game"].diff() == 0
    assert (rows["personalities"].diff(dim=0).any(1) & is_same_game).any()  # Zorgo was played
    assert rows["returns"].sum(1).abs().max() < 1e-6
    assert rows["outcome"].equal(rows["returns"].gather(1, rows["seat"][:, None])[:, 0])
    theirs = evaluation.load_dataset(collected, "heuristic")[:]
    assert theirs["action"].equal(rows["action"][rows["agent"] == 0])
    assert theirs["outcome"].mean() > 0.1 > -0.1 > evaluation.load_dataset(collected, 1)[:]["outcome"].mean()


def test_a_data_loader_gives_the_same_rows_by_every_route(collected):
    dataset = evaluation.load_dataset(collected)
    part, _ = random_split(dataset, [50, len(dataset) - 50], torch.Generator().manual_seed(0))
    singles = [dataset[row] for row in part.indices]
    wanted = torch.utils.data.default_collate(singles)
    for options in (
        {},
        {"num_workers": 1},
        {"collate_fn": lambda rows: torch.utils.data.default_collate(list(rows))},
    ):
        (found,) = DataLoader(part, 50, **options)
        torch.testing.assert_close(found, wanted)
    with pytest.raises(IndexError):
        dataset[len(dataset)]


def test_the_command_gives_the_same_small_files(collected, tmp_path):
    flags = "--agent heuristic --agent eager --games 40 --seed 7 --players 3 --json".split()  # noqa: SIM905
    summary = json.loads(CliRunner().invoke(app, ["collect", *flags, "--out", str(tmp_path)]).stdout)
    assert (summary["games"], summary["decisions"]) == (40, len(evaluation.load_dataset(collected)))
    assert all(path.read_bytes() == (collected / path.name).read_bytes() for path in tmp_path.iterdir())
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 3 * summary["decisions"]


@pytest.mark.parametrize("damage", ["missing", "cut", "actions", "returns", "lengths"])
def test_a_damaged_shard_is_named(damage, collected, tmp_path):
    (shard,) = shutil.copytree(collected, tmp_path / "copy").glob("*.safetensors")
    if damage == "missing":
        shard.unlink()
    elif damage == "cut":
        shard.write_bytes(shard.read_bytes()[:-9])
    else:
        arrays = {name: array.copy() for name, array in load_file(shard).items()}
        arrays[damage][-20:] = 0
        save_file(arrays, shard)
    with pytest.raises(InputError, match=f"{shard.name} is"):
        len(evaluation.load_dataset(shard.parent))


def test_bad_arguments_are_named_and_nothing_is_overwritten(collected, tmp_path):
    with pytest.raises(InputError, match="not empty"):
        evaluation.collect("random", collected, 1)
    with pytest.raises(InputError, match="did you mean 'eager'"):
        evaluation.collect("eagre", tmp_path / "new", 1)
    assert not (tmp_path / "new").exists()
    with pytest.raises(InputError, match="not a dataset"):
        evaluation.load_dataset(tmp_path)
    with pytest.raises(InputError, match="no agent 'champion'; it has heuristic, eager"):
        evaluation.load_dataset(collected, "champion")


def test_a_matchs_games_add_up_to_its_summary():
    result = evaluation.evaluate("heuristic", "eager", num_players=3, games=90, per_game=True)
    games = {name: np.array(column) for name, column in json.loads(json.dumps(result["per_game"])).items()}
    assert (games["deal"] * 3 + games["seat"]).tolist() == list(range(90))
    assert games["score"].mean() == pytest.approx(result["win_rate"])
    for key in ("personality", "final_personality", "ending"):
        for name, group in result[f"by_{key}"].items():
            assert games["score"][games[key] == name].mean() == pytest.approx(group["win_rate"])


def test_a_name_from_a_file_cannot_drive_the_terminal(tmp_path):
    evaluation.collect("random", tmp_path, 1)
    path = tmp_path / "dataset.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"agents": ["a\x1b[2J\r\x9b"]}))
    with pytest.raises(InputError) as refusal:
        evaluation.load_dataset(tmp_path, "other")
    assert str(refusal.value).endswith(r"a\x1b[2J\r\x9b")


def test_a_collection_that_lost_a_block_keeps_the_deals_and_seats_of_the_others():
    """In the sample, the games of deals 2 and 3 were not finished."""
    stored = evaluation.load_dataset(SAMPLES / "dataset-v2")[:]
    deals = torch.tensor([0, 1, 4])[stored["game"]]
    assert stored["agent"].equal((deals + stored["seat"]) % 3)
    assert stored["action_mask"][torch.arange(len(deals)), stored["action"]].all()


def test_a_shard_that_is_ahead_of_its_manifest_is_read_as_far_as_that_goes(tmp_path):
    whole = evaluation.collect("random", tmp_path, 3)[:]
    path = tmp_path / "dataset.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"games": 2}))
    assert evaluation.load_dataset(tmp_path)[:]["action"].equal(whole["action"][whole["game"] < 2])
