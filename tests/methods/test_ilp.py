import itertools
import math
import time
from concurrent.futures import ThreadPoolExecutor

import highspy
import numpy as np
import pytest

import tersely
from tersely.budget import Measure
from tersely.constraints import HARD, Clause
from tersely.document import unit_costs
from tersely.errors import TerselyError, UsageError
from tersely.methods.ilp import program, reference, relaxation
from tersely.methods.ilp.linear import length_row, parse_constraint
from tersely.methods.ilp.relaxation import reconcile
from tersely.methods.ilp.rules import find_rules
from tersely.methods.trigram import Objective

TEXT = "The old bridge over the river will close for urgent repairs on Monday."
PULP = {"solver": "pulp"}


def compress(text, options=None, guards=True, protect=(), **budget):
    return tersely.compress(text, method="ilp", options=options, guards=guards, protect=protect, **budget)


def parse(text, guards=True):
    compressor = tersely.Compressor(method="ilp", guards=guards)
    (document,) = compressor._parse([text])
    return compressor._load()[1], document.sentences[0], document.constrain(document.sentences[0])


def broken(marked):
    """The reasons of the rules that dropping the <marked> parts would break."""
    parts = marked.replace(">", "<").split("<")
    dropped = [number % 2 == 1 for number, part in enumerate(parts) for _ in part]
    _, sentence, _ = parse("".join(parts))
    keep = [not dropped[unit.start] for unit in sentence.units]
    return {clause.reason for rule in find_rules(sentence) for clause in rule if not clause.holds(keep)}


@pytest.mark.parametrize(
    ("marked", "reasons"),
    [
        ("The <old> bridge closed <on Monday>.", set()),
        ("The bridge closed in early <spring>.", {"modifier"}),
        ("The bridge will <not> close.", {"negation"}),
        ("Ann sold <her> car.", {"possessive"}),
        ("Ann sold <the car>.", {"argument"}),
        ("<Ann smiled>.", {"verb"}),
        ("The bridge closed <on> Monday.", {"phrase"}),
        ("The bridge closed on <Monday>.", {"phrase"}),
        ("Ann left <because> Tom snored.", {"phrase"}),
        ("Ann bought apples <and pears>.", set()),
        ("Ann bought apples <and> pears.", {"coordination"}),
        ("Ann bought apples and <pears>.", {"coordination"}),
        ("The plan (a costly one) failed.", {"brackets"}),
        ("Ann waited <for him>.", {"pronoun"}),
    ],
)
def test_the_papers_constraints(marked, reasons):
    assert broken(marked) == reasons


@pytest.mark.parametrize("guards", [True, False])
def test_the_compiled_solver_equals_enumeration(guards):
    method, sentence, clauses = parse("Ann sold the old car, a wreck, today.", guards)
    costs, objective = unit_costs(sentence, Measure.WORDS), method.objective(sentence)
    imposed, best = method.constrain(sentence, clauses), {}
    for keep in itertools.product([False, True], repeat=len(sentence)):
        if all(clause.holds(keep) for clause in imposed if clause.penalty == HARD):
            best[costs @ keep] = max(
                objective.value(keep, imposed, method.weights), best.get(costs @ keep, -HARD)
            )

    proposal = method.propose(sentence, clauses, costs)

    strict = [row for row in range(len(proposal.frontier.costs)) if not proposal.choose(row).flags]
    assert dict(zip(proposal.frontier.costs[strict], proposal.frontier.scores[strict], strict=True)) == (
        pytest.approx(best)
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_program_equals_enumeration(seed):
    numbers, weights = np.random.default_rng(seed), {"language": 0.7, "mark": 1.0}
    objective = Objective(
        numbers.normal(size=(8, 8, 8)), np.array([0, 1, 3, 4, 5, 6]), {"mark": numbers.normal(size=7)}
    )
    clauses = [
        Clause((), (1, 3), "a"),
        Clause((0, 0), (4,), "b"),
        Clause((5,), (2, 5), "c"),
        Clause((1,), (6,), "d", 0.5),
    ]
    length = length_row([1] * 7, *[(0, math.inf), (4, 4)][seed % 2])
    allowed = [keep for keep in itertools.product([False, True], repeat=7) if length.holds(keep)]

    answer = program.solve_program(objective, weights, clauses, [length], math.inf)

    assert answer.proven
    assert tuple(answer.keep) == max(allowed, key=lambda keep: objective.value(keep, clauses, weights))


@pytest.mark.parametrize("budget", [{}, {"max_words": 8}, {"max_chars": 40}])
def test_the_solvers_agree(budget):
    assert compress(TEXT, PULP, **budget) == compress(TEXT, **budget)


def test_with_no_budget_five_words_stay():
    assert (
        tersely.compress("Ann left very, very early today.", method="ilp", style="headline").kept_words >= 5
    )


def test_brackets_go_and_win_over_a_pronoun():
    assert compress("The plan (a costly one) failed in the end.").flags == []

    result = compress("The plan (a favourite with him) failed in the end.")

    assert "him" not in result.compressed
    assert result.flags == ["relaxed"]


def test_a_protected_word_wins_over_its_brackets_alone_and_only_its_sentence_is_flagged():
    text = "The plan (a costly one) failed in the city (Leeds) last year. The mayor resigned after the vote."

    result = compress(text, protect="Leeds")

    assert "(Leeds)" in result.compressed and "costly" not in result.compressed
    assert [sentence.flags for sentence in result.sentences] == [["relaxed"], []]


@pytest.mark.parametrize("options", [None, PULP])
@pytest.mark.parametrize("scope", ["document", "sentence"])
def test_a_pronoun_stays_until_the_budget_has_no_room(options, scope):
    text = "Workers painted walls today with them."

    roomy, tight = (compress(text, options, max_words=words, scope=scope) for words in (5, 3))

    assert (roomy.compressed, roomy.flags) == ("Workers painted walls with them.", [])
    assert (tight.compressed, tight.flags, tight.budget_met) == ("Workers painted walls.", ["relaxed"], True)


def test_guards_are_never_relaxed():
    result = compress("Ann did not bake bread.", max_words=2)

    assert (result.compressed, result.budget_met) == ("Ann did not bake bread.", False)


def test_of_two_rules_that_contradict_each_other_the_first_wins():
    keep, drop = [Clause((), (0,), "keep")], [Clause((0,), (), "drop")]

    assert reconcile(1, [], [keep, drop]) == [keep]
    assert reconcile(1, [], [drop, keep]) == [drop]


@pytest.mark.parametrize("options", [{}, PULP])
def test_a_time_limit_gives_an_allowed_answer_and_says_so(options):
    text = (
        "Because engineers who inspected it in May found cracks in two of the arches, the old bridge will "
        "close, and trucks will use the ferry."
    )

    result = compress(text, options | {"time_limit": 1e-9}, max_words=20)

    assert (result.flags, result.budget_met) == (["timed-out"], True)
    assert "bridge will close" in result.compressed


def test_a_wrong_answer_from_the_compiled_solver_is_not_trusted(monkeypatch):
    decode = relaxation.decode_sequence
    monkeypatch.setattr(
        relaxation, "decode_sequence", lambda scorer, costs, _, **limit: decode(scorer, costs, [])
    )

    with pytest.raises(TerselyError, match="broke a constraint"):
        compress(TEXT)


def test_highs_itself_stops_at_the_deadline():
    small = program.Program(30, [Clause((at,), (at + 1, at + 2), "test") for at in range(28)], [])
    small.gains += [(y, (-1.1) ** at) for at, y in enumerate(small.y)]
    small.solve(time.monotonic() + 100)

    assert 0 < small.problem.solverModel.getOptions().time_limit <= 100


def test_a_wrong_answer_from_highs_is_not_trusted(monkeypatch):
    solve = program.pulp.LpProblem.solve

    def drop_everything(problem, solver):
        solve(problem, solver)
        for variable in problem.variables():
            variable.varValue = 0

    monkeypatch.setattr(program.pulp.LpProblem, "solve", drop_everything)

    with pytest.raises(TerselyError, match="no allowed answer"):
        compress(TEXT, PULP)


@pytest.mark.parametrize("budget", [{}, {"max_words": 12}])
def test_users_constraints_hold(budget):
    constraints = ["tag:JJ <= 0", "word:River >= 1", "word:absent >= 1"]

    result = compress(TEXT, PULP | {"constraints": constraints}, **budget)

    assert "river" in result.compressed and not {"old", "urgent"} & set(result.compressed.split())
    assert (result.flags, result.budget_met) == ([], True)


def test_users_constraints_hold_when_time_runs_out(monkeypatch):
    monkeypatch.setattr(reference, "_LEAST_SECONDS", 600)

    result = compress(TEXT, PULP | {"constraints": ["tag:JJ <= 0"], "time_limit": 1e-9}, max_words=12)

    assert result.compressed == "The bridge over the river will close for repairs on Monday."
    assert result.flags == ["timed-out"]


def test_a_users_constraint_gives_way_to_guards_and_to_an_earlier_one():
    result = compress(TEXT, PULP | {"constraints": ["word:close = 0", "word:old = 1", "position:2 = 0"]})

    assert "old bridge" in result.compressed and "close" in result.compressed
    assert result.flags == ["relaxed"]


def test_a_constraint_is_read_term_by_term():
    row = parse_constraint("- 2.5 word:the + tag:DT + position:2 >= -1").row(parse(TEXT)[1])

    assert row == ({0: -1.5, 4: -1.5, 1: 1}, -1, math.inf)


def test_the_lp_file_solves_to_the_same_words(tmp_path):
    result = compress(TEXT, PULP | {"lp_folder": str(tmp_path / "new")}, max_words=8)

    (file,) = (tmp_path / "new").glob("*-8.lp")
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 1)
    highs.readModel(str(file))
    highs.run()
    values = dict(zip(highs.getLp().col_names_, highs.getSolution().col_value, strict=True))
    kept = [word for at, word in enumerate(TEXT[:-1].split(), 1) if values[f"y_{at}"] > 0.5]
    assert " ".join(kept).lower() + "." == result.compressed.lower()


def test_each_program_of_a_sentence_has_its_own_lp_file_which_names_the_words(tmp_path):
    for constraints in ([], ["word:old = 1"], []):
        compress(TEXT, PULP | {"lp_folder": str(tmp_path), "constraints": constraints}, max_words=8)

    first, second = (file.read_text() for file in tmp_path.iterdir())
    assert "\\ y_3: 'bridge'\n" in first and first != second


def test_an_lp_folder_that_cant_be_written_is_named(tmp_path):
    compressor = tersely.Compressor(method="ilp", options=PULP | {"lp_folder": str(tmp_path / "gone")})
    compressor.compress("")
    (tmp_path / "gone").rmdir()

    with pytest.raises(TerselyError, match=r"lp_folder .*gone"):
        compressor.compress(TEXT)


def test_highs_runs_after_the_caller_has_used_it_on_more_threads():
    def run_both():
        own = highspy.Highs()
        own.setOptionValue("output_flag", False)
        own.setOptionValue("threads", 2)
        own.run()
        try:
            return program.Program(2, [Clause((), (0,), "keep"), Clause((1,), (), "drop")], []).solve(
                math.inf
            )
        finally:
            own.resetGlobalScheduler(True)

    with ThreadPoolExecutor(1) as pool:  # HiGHS remembers the number for each thread that calls it
        assert pool.submit(run_both).result() == ([True, False], True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"solver": "cplex"}, "Choose 'compiled' or 'pulp'"),
        ({"time_limit": 0}, "above 0"),
        ({"time_limit": math.nan}, "above 0"),
        ({"constraints": ["tag:JJ <= 1"]}, "solver=pulp"),
        ({"lp_folder": "out"}, "solver=pulp"),
        (PULP | {"constraints": "tag:JJ <= 1"}, "of type list"),
        (PULP | {"constraints": ["tag:JJ < 1"]}, "can't be read"),
        (PULP | {"constraints": ["colour:red <= 1"]}, "can't be read"),
        (PULP | {"constraints": ["position:0 = 1"]}, "from 1"),
        (PULP | {"constraints": [3]}, "can't be read"),
    ],
)
def test_wrong_options_fail_at_once(options, message):
    with pytest.raises(UsageError, match=message):
        tersely.Compressor(method="ilp", options=options)
