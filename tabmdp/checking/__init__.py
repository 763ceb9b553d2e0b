"""`tabmdp check`: judging the Grinnell lab's C code, and any program's answers.

Read `folders` first. `submission` finds the code, `building` compiles it with the C in harness/,
and `running` runs it on the `specimens`. `lookahead`, `sweeps`, `policies` and `agents` judge it.
"""
