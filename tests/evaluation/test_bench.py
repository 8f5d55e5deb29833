import pytest

from morpork.evaluation._bench import calls, planner, service, timing


def test_a_comparison_is_decisions_over_time_for_each_side(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(timing.time, "perf_counter", lambda: clock[0])

    def work(decisions, seconds):
        clock[0] += seconds
        return decisions

    result = timing.compare("ours", lambda: work(100, 0.125), "theirs", lambda: work(50, 0.25), rounds=3)
    assert result == ("ours", 800, "theirs", 200, 4, 4, 4)


def test_a_latency_is_the_median_and_95th_percentile_in_milliseconds():
    waits = [milliseconds / 1000 for milliseconds in range(101)]
    result = service._latency("ours", waits, "theirs", [0.002] * 3)
    assert result == pytest.approx(("ours", 101, 50, 95, "theirs", 2, 2))


def test_a_throughput_is_each_rounds_speed_over_that_of_one_game():
    assert service._throughput("ours", [300, 100, 150], "alone", 50) == ("ours", 150, "alone", 50, 3, 2, 6)


def test_the_calls_are_counted_one_for_each_view_or_decision():
    counts = {name: work() for name, work in calls._works().items()}
    decisions, rows = counts.pop("Record.log(seat), at each decision"), counts.pop("resample, a row")
    assert set(counts.values()) == {256}
    assert 20 < decisions < rows  # of one game, and of eight


def test_the_champion_is_timed_on_every_stage_of_a_game_of_four():
    positions = planner.positions(1)
    views = [positions.game(row).view(0) for row in range(len(positions))]
    turns = [view["this_turn"]["number"] for view in views]
    assert ({len(view["players"]) for view in views}, turns[0]) == ({4}, 1)
    assert turns == sorted(turns)
    assert turns[-1] > 12
