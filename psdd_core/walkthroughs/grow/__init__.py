"""LearnPSDD and Strudel, one operation at a time."""
