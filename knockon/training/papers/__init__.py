"""The two papers' tables: their baselines on our data, and their published figures beside ours."""
