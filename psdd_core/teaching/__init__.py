"""The glossary, the lessons and the exercises."""
