INPUTS = {}
FINAL_TASKS = ["last", "other"]
DECISIONS = {"review": ["last", "aside"]}
