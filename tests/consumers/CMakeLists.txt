# The tests of this folder.
