"""The paper's sorting graph on the authors' graph_of_thoughts package, for race-got.js.

Each line of standard input is a list to sort. Each line of output is { answer, samples, milliseconds }.
"""

import json
import re
import sys
import time
from collections import Counter
from types import ModuleType

# The package imports these for its Llama back end alone, which the race never uses. They would take gigabytes.
for unused in ("torch", "transformers"):
    sys.modules[unused] = ModuleType(unused)

from graph_of_thoughts.controller import ChatGPT, Controller
from graph_of_thoughts.operations import Aggregate, Generate, GraphOfOperations, KeepBestN, Score, Selector
from graph_of_thoughts.parser import Parser
from graph_of_thoughts.prompter import Prompter

CHUNK = 16
SORTS, MERGES, INNER_REFINEMENTS, TOP_REFINEMENTS = 5, 10, 5, 10


def lists_in(text):
    return [json.loads(found) for found in re.findall(r"\[[^\]]*\]", text)]


def errors(state):
    source, attempt = Counter(state["source"]), Counter(state["attempt"])
    descents = sum(a > b for a, b in zip(state["attempt"], state["attempt"][1:]))
    return descents + sum((source - attempt).values()) + sum((attempt - source).values())


def not_in_this_graph(*args, **kwargs):
    raise NotImplementedError


class SortingPrompter(Prompter):
    """A state has the `source` numbers, then a `chunk` number once they are cut, then an `attempt` at sorting them."""

    improve_prompt = validation_prompt = score_prompt = not_in_this_graph

    def generate_prompt(self, num_branches, source, chunk=None, attempt=None):
        if chunk is None:
            return f"Cut this list into lists of up to {CHUNK} numbers.\n{source}"
        if attempt is None:
            return f"Sort this list.\n{source}"
        return f"Correct the attempt at sorting the input.\nInput: {source}\nAttempt: {attempt}"

    def aggregation_prompt(self, states):
        return "Merge into one sorted list.\n" + "\n".join(str(state["attempt"]) for state in states)


class SortingParser(Parser):
    parse_improve_answer = parse_validation_answer = parse_score_answer = not_in_this_graph
    samples = 0

    def parse_generate_answer(self, state, texts):
        self.samples += len(texts)
        if "chunk" not in state:
            return [{"source": source, "chunk": i} for i, source in enumerate(lists_in(texts[0]))]
        return [{"attempt": lists_in(text)[0]} for text in texts]

    def parse_aggregation_answer(self, states, texts):
        self.samples += len(texts)
        source = [number for state in states for number in state["source"]]
        return [{"source": source, "attempt": lists_in(text)[0]} for text in texts]


def sorting_graph(chunks):
    graph = GraphOfOperations()

    def add(operation, *inputs):
        for one in inputs:
            operation.add_predecessor(one)
        graph.add_operation(operation)
        return operation

    def best(*inputs):
        return add(KeepBestN(1, higher_is_better=False), add(Score(scoring_function=errors), *inputs))

    def sort(split, chunk):
        own = add(Selector(lambda thoughts: [one for one in thoughts if one.state["chunk"] == chunk]), split)
        return best(add(Generate(1, SORTS), own))

    def merge(pair, is_top):
        merged = best(add(Aggregate(MERGES), *pair))
        if is_top:
            return best(merged, add(Generate(1, TOP_REFINEMENTS), merged))
        return best(add(Generate(1, INNER_REFINEMENTS), merged), merged)

    split = add(Generate(chunks, 1))
    level = [sort(split, chunk) for chunk in range(chunks)]
    while len(level) > 1:
        level = [merge(level[i : i + 2], len(level) == 2) for i in range(0, len(level), 2)]
    return graph


def main(config_path):
    # The cache is keyed on the prompt alone, so with it on, equal prompts would draw fewer samples.
    model = ChatGPT(config_path, "loopback", cache=False)
    for line in sys.stdin:
        source = json.loads(line)
        began = time.perf_counter()
        parser = SortingParser()
        run = Controller(model, sorting_graph(len(source) // CHUNK), SortingPrompter(), parser, {"source": source})
        run.run()
        [[final]] = run.get_final_thoughts()
        milliseconds = 1000 * (time.perf_counter() - began)
        result = {"answer": final.state["attempt"], "samples": parser.samples, "milliseconds": milliseconds}
        print(json.dumps(result), flush=True)


main(sys.argv[1])
