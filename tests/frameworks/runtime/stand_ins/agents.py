"""Here an agent is a function from a prompt and a turn to an outcome."""

import asyncio

HANDOFFS = {}


async def consult(agent, job, prompt, turn):
    # Other tasks get to run, as they would while a model thinks.
    await asyncio.sleep(0)
    return agent(prompt, turn)
