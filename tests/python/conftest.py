import os

import hypothesis
import pytest

import sortcl

# The same examples on every run. SORTCL_TEST_EXAMPLES asks for more of them, and new ones.
examples = os.environ.get("SORTCL_TEST_EXAMPLES")
hypothesis.settings.register_profile(
    "sortcl",
    max_examples=int(examples or 40),
    derandomize=examples is None,
    database=None,
    phases=list(hypothesis.Phase) if examples else [hypothesis.Phase.generate],  # shrinking is slow
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("sortcl")


@pytest.fixture
def host():
    with sortcl.Context("host") as context:
        yield context


@pytest.fixture(scope="session")
def kernels():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SORTCL_ENGINE", "kernels")
        return sortcl.Context()
