import pickle

import pytest

import retropack


def test_every_public_name_exists():
    for name in retropack.__all__:
        assert getattr(retropack, name) is not None
    assert not hasattr(retropack, "no_such_name")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: retropack.compress(b"", "zip"), "there is no format 'zip'; the formats are: micro-machines"),
        (lambda: retropack.compress("text", "lz10"), "must be bytes or another buffer, not str"),
        (lambda: retropack.compress(b"", "lz10", "best"), "goal must be 'smallest' or 'fast'"),
        (lambda: retropack.compress(b"", "lz10", vram_safe="no"), "vram_safe must be True or False"),
        (lambda: retropack.compress(b"", "gba-huffman", bios=True), "bios is no option for packing"),
        (lambda: retropack.compress(b"", "zx-delta", frame_size=0), "frame_size must be 1 to 65,535"),
        (lambda: retropack.decompress(b"", "lz10", offset=-1), "offset must be"),
        (lambda: retropack.scan(b"", min_size="1"), "least size must be"),
        (lambda: retropack.compare(b"", source="disk"), "source must be"),
    ],
)
def test_bad_options(call, message):
    with pytest.raises(retropack.OptionError, match=message):
        call()


def test_errors_are_value_errors_that_cross_processes():
    with pytest.raises(ValueError) as caught:
        retropack.decompress(b"\x10\x20\0\0\0abc")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.format, error.offset) == (retropack.DataError, "lz10", 8)
    assert str(error) == "lz10: input ends at 0x8, after 3 of 32 bytes; check the offset and that the file is whole"
