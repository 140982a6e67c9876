from llmaug_edge.study.finding import finding
from llmaug_edge.study.summary import summarise


def test_the_finding_names_the_best_method_and_counts_the_llms_clear_effects():
    scores = {("none", 5): 0.5, ("llm", 5): 0.7, ("none", 10): 0.8, ("llm", 10): 0.8, ("oracle", 99): 0.9}
    records = [
        {"encoder": "learnt", "method": method, "shots": shots, "seed": seed, "f1": f1 + seed / 100}
        for (method, shots), f1 in scores.items()
        for seed in (-1, 0, 1)
    ]
    said = finding(summarise(records))
    assert "0.50 with no augmentation, and best with llm, at 0.70." in said
    assert "+0.100 on average, and clearly help at 5 per class (" in said
    assert "at 0.70, which may be chance." in finding(summarise([each for each in records if not each["seed"]]))
