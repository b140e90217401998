"""Emitted source, built with real tools."""

import subprocess

import pytest
from cases import SAMPLES
from support import files_in, judge_program, run

import retropack

RAW = SAMPLES["tiles"]
PACKED = retropack.compress(RAW, "lz10")
NAMES = {"hero": "hero", "int": "int", '1 up*"\n;x': "data_1_up____x", "ёж": "u0451u0436"}


def emit(here, language, name):
    (here / f"{name}.4bpp").write_bytes(RAW)
    run("compress", "-f", "lz10", "--emit", language, f"{name}.4bpp", "-o", "out/")
    return files_in(here / "out")


def build_and_run(here, program, *sources):
    (here / "main.c").write_text(program)
    flags = ["-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    subprocess.run([judge_program("cc"), *flags, "main.c", *sources, "-o", "main"], check=True)
    return subprocess.run(["./main"], capture_output=True, check=True).stdout


@pytest.mark.parametrize("name", NAMES)
def test_c(here, name):
    files, symbol = emit(here, "c", name), NAMES[name]
    (here / "asset.h").write_bytes(files[f"{name}.h"])
    (here / "asset.c").write_bytes(files[f"{name}.c"])
    program = f"""#include <stdio.h>
        #include "asset.h"
        int main(void) {{
            fwrite({symbol}_packed, 1, {symbol}_packed_size, stdout);
            return (size_t){symbol}_packed % 4 || {symbol}_raw_size != {len(RAW)} || !{symbol}_is_lz10;
        }}\n"""
    assert build_and_run(here, program, "asset.c") == PACKED
    assert emit(here, "c", name) == files


@pytest.mark.parametrize("name", NAMES)
def test_asm_for_the_gba(here, name):
    (here / "asset.s").write_bytes(emit(here, "asm", name)[f"{name}.s"])
    subprocess.run([judge_program("arm-none-eabi-as"), "--fatal-warnings", "asset.s", "-o", "asset.o"], check=True)
    subprocess.run(["arm-none-eabi-objcopy", "-O", "binary", "-j", ".rodata", "asset.o", "asset.bin"], check=True)
    assert (here / "asset.bin").read_bytes() == len(PACKED).to_bytes(4, "little") + len(RAW).to_bytes(
        4, "little"
    ) + PACKED
    symbols = subprocess.run(["arm-none-eabi-nm", "asset.o"], capture_output=True, text=True, check=True).stdout
    assert f"00000008 R {NAMES[name]}_packed\n" in symbols


def test_db_lines_for_other_assemblers(here):
    (here / "asset.asm").write_bytes(emit(here, "db", "1 up")["1 up.asm"])
    subprocess.run([judge_program("pasmo"), "asset.asm", "asset.bin"], check=True)
    assert (here / "asset.bin").read_bytes() == PACKED


def test_a_header_of_the_users_is_spared(here):
    (here / "hero.raw").write_bytes(RAW)
    (here / "hero.h").write_text("struct hero;\n")
    before = files_in(here)
    command = ["compress", "-f", "lz10", "hero.raw", "-o", "hero.c"]
    assert "hero.h exists, and retropack did not write it" in run(*command, "--emit", "c", status=1).err
    assert files_in(here) == before
    run(*command, "--emit", "c", "--force")
    run(*command, "--emit", "c")
    assert "add --emit" in run(*command).err
