from morpork.evaluation._bench import timing


def test_a_comparison_is_decisions_over_time_for_each_side(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(timing.time, "perf_counter", lambda: clock[0])

    def work(decisions, seconds):
        clock[0] += seconds
        return decisions

    result = timing.compare("ours", lambda: work(100, 0.125), "theirs", lambda: work(50, 0.25), rounds=3)
    assert result == ("ours", 800, "theirs", 200, 4, 4, 4)
