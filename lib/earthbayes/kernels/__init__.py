"""The hot loops. They trust their input: whoever calls them has checked it.

Every kernel is serial and releases the GIL, so threads run them side by side.
"""
