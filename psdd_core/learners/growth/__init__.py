"""What LearnPSDD and Strudel share: a circuit that can change, its two operations, and the greedy loop."""
