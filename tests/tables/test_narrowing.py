"""A large file is cut down to a model's columns, and must then read as the whole file does."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markerbook.cohort import read_samples
from markerbook.errors import InputError
from markerbook.tables import delimited, narrowing

RNG = np.random.default_rng(0)
MARKERS = pd.DataFrame(RNG.normal(9, 2, (60, 260)).round(2)).add_prefix("m-")
MARKERS = MARKERS.mask(RNG.random(MARKERS.shape) < 0.02)
IDS = pd.Index([f"S{n:03d}" for n in range(60)], name="sample_id")
WIDE = MARKERS.set_axis(IDS)
WRITERS = {
    "plain": WIDE.to_csv,
    "id last": lambda path: MARKERS.assign(who=IDS).to_csv(path, index=False),
    "numbered": lambda path: MARKERS.assign(eid=range(700, 760), z=1.5).to_csv(path, index=False),
    "R": lambda path: WIDE.to_csv(path, sep="\t", index_label=False, quoting=2),
    "semicolons": lambda path: WIDE.to_csv(path, sep=";", decimal=",", compression="gzip"),
    "title": lambda path: path.write_text("Export 2\n\n" + WIDE.to_csv(na_rep="<LOD").upper()),
    "turned": WIDE.T.rename_axis("probe").to_csv,
    "parquet": WIDE.to_parquet,
    "turned parquet": WIDE.T.rename_axis("probe").to_parquet,
}


@pytest.fixture(scope="module", autouse=True)
def every_file_is_large():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(narrowing, "FEWEST_CELLS", 0)
        patch.setattr(delimited, "_BATCH", 5_000)
        yield


@pytest.mark.parametrize("layout", WRITERS)
@settings(max_examples=3, deadline=None)
@given(numbers=st.sets(st.integers(0, 259), min_size=1, max_size=6))
def test_a_narrowed_file_has_the_whole_files_values_and_ids(tmp_path_factory, layout, numbers):
    WRITERS[layout](path := tmp_path_factory.mktemp("narrow") / "table")
    wanted = [f"{'M' if layout == 'title' else 'm'}-{n}" for n in numbers]
    whole = read_samples(path, expected=wanted).table
    narrow = read_samples(path, expected=wanted, only=[name.lower() for name in wanted]).table
    assert narrow.frame.shape[1] < (220 if "turned" in layout else 40)
    pd.testing.assert_frame_equal(narrow.frame[wanted], whole.frame[wanted])
    for name in whole.below_limit.keys() & set(wanted):
        np.testing.assert_array_equal(narrow.below_limit[name], whole.below_limit[name])


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace("\nS030,", "\nS030,1,"),
        lambda text: text[:-700],
        lambda text: text.replace("\nS030,", '\n"S030,'),
    ],
)
def test_a_damaged_file_gets_the_same_message(tmp_path, damage):
    (path := tmp_path / "table.csv").write_text(damage(WIDE.assign(last=1.5).to_csv()))
    messages = set()
    for only in (None, ["m-70"]):
        with pytest.raises(InputError) as error:
            read_samples(path, expected=["m-70"], only=only)
        messages.add(str(error.value))
    assert len(messages) == 1
