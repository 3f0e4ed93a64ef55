"""Instant checks for the lessons' exercises, one module for each lesson.

A check says what is wrong with a wrong answer and never raises, so a lesson runs to its end
whatever has been solved. The solutions are in the lessons, and nowhere else.
"""
