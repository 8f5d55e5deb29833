"""What the README and the results page say is what the code does."""

import re
from pathlib import Path

import pytest

from morpork.evaluation import evaluate

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text()
RESULTS = (ROOT / "docs" / "results.md").read_text()
RATE = r"[\d.]+% \(([\d.]+) to ([\d.]+)\)"


def published_rates():
    """Each cell of the two tables of win rates, with the arguments of `evaluate`."""
    for agent, other, cells in re.findall(r"^\| `([\w-]+)` \| `([\w-]+)` \| (.+) \|$", RESULTS, re.MULTILINE):
        if len(intervals := re.findall(RATE, cells)) == 1:
            yield agent, {"against": "heuristic", "rules": other, "games": 2000}, intervals[0]
        else:
            for players, interval in zip((4, 3, 2), intervals, strict=True):
                yield agent, {"against": other, "num_players": players, "games": 4000}, interval


ROWS = list(published_rates())


@pytest.mark.results
@pytest.mark.parametrize(("agent", "arguments", "interval"), ROWS)
def test_a_published_win_rate_comes_out_again(agent, arguments, interval):
    """Within its interval, since another processor may round a close choice the other way."""
    low, high = map(float, interval)
    assert low <= 100 * evaluate(agent, seed=2026, workers=None, **arguments)["win_rate"] <= high


def test_the_readme_repeats_the_results_page():
    headlines = re.findall(r"([\d.]+%) of [\d,]+ games \(.*?([\d.]+ to [\d.]+)\)", README)
    assert len(headlines) == 4
    assert all(re.search(rf"\| {rate} (\| |\(){interval}", RESULTS) for rate, interval in headlines)
    assert len(ROWS) == 23


def test_the_readmes_program_plays_a_whole_game(capsys):
    exec(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], {})
    assert "Game over" in capsys.readouterr().out


@pytest.mark.parametrize(("page", "printed"), [("champion.md", "win_estimate")])
def test_a_pages_example_runs(page, printed, capsys):
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1], {})
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor and target.name != "api.md":  # which is generated, and checked by `make docs`
            headings = re.findall(r"^#+ (.+)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], path
