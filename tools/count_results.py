"""Prints "PASSED FAILED SKIPPED" for a results file of pytest (JUnit) or of Check."""
import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(test: ElementTree.Element) -> str:
    parts = {child.tag for child in test}
    if parts & {"failure", "error"} or test.get("result", "success") != "success":
        return "failed"
    return "skipped" if "skipped" in parts else "passed"


def main(path: str) -> None:
    tests = [node for node in ElementTree.parse(path).iter() if node.tag == "testcase" or node.tag.endswith("}test")]
    if not tests:
        sys.exit(f"{path} lists no test")
    counts = Counter(map(outcome, tests))
    print(counts["passed"], counts["failed"], counts["skipped"])


if __name__ == "__main__":
    main(sys.argv[1])
