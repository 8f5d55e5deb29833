"""What the command line may use, beyond the public names. It is not public."""

from morpork.evaluation._bench import Comparison, Latency, run_benchmarks
from morpork.evaluation._board.review import judged_decisions
from morpork.evaluation._board.suite.wording import headlines as suite_headlines
from morpork.evaluation._board.suite.wording import illegal_answers_in_words
from morpork.evaluation._board.tournament import summary
from morpork.evaluation._compare import wording as comparison_wording
from morpork.evaluation._datasets.collect import write_dataset
from morpork.evaluation._datasets.files import read_manifest, summary_of
from morpork.evaluation._people import PERSON, bots_seats, peoples_seats
from morpork.evaluation._reporting.tables import seat_name, table_in_words
from morpork.evaluation._setting import setting_for, versions_behind
