"""Lessons, talks, exercises and homework.

Start with `lessons.py`, which defines a lesson or talk as a list of moments. `lesson_files.py` reads and
writes their files, and `course.py` lists the ones on offer. A moment shows a scene from `scenes.py` or a page
of the app. `slides.py` turns a moment into the steps that a clicker goes through, and `talk_exports.py`
writes those steps as HTML or PDF. `exercises.py` sets and marks questions, and `sheet.py` prints them.
"""
