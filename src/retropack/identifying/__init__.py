"""Finds where a memory dump lies packed in an image, and in what format. See docs/identify.md.

Any LZ stream holds its literals in the order of the dump, so `leads` looks for those. `known` tries the formats that
have names. For any other, a description is worked out in steps, each of which is checked against the dump:

1. `seeds` guesses how the flags are kept, and their state at some of the literals.
2. `learning` finds the tokens' sizes and lengths, which is all that it takes to get from one literal to the next.
3. `bounds` finds where the stream starts and ends, with its header and its end mark.
4. `operands` finds where each kind of copy reads from.
5. `writing` turns that into TOML which keeps to what the stream showed, and `search` unpacks the stream with it.
"""
