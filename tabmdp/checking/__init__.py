"""`tabmdp check`: judging the Grinnell lab's C code, Python functions, and any program's answers.

For C, read `folders` first: `submission` finds the code, `building` compiles it with harness/, and
`running` runs it. `examining` puts it, or a Python function, to the tests on the `specimens`.
"""
