-- Storage format 3 adds each version's baseline, and finds a run's steps by their input.

-- The version that this one is judged against. Null where the basis is not `change`.
ALTER TABLE versions ADD COLUMN baseline INTEGER;

-- In a project that came with no receipt: the last verified change, or else what the first change started from.
WITH receipts AS (
    SELECT project, number FROM versions JOIN tree_files USING (tree) WHERE path = '.tenon/receipt.json'
), first_changes AS (
    SELECT project, min(number) AS number, parent FROM versions
    WHERE origin = 'refined' AND (project, 1) NOT IN receipts GROUP BY project
)
UPDATE versions SET baseline = coalesce(
    (SELECT max(earlier.number) FROM versions earlier
     WHERE earlier.project = versions.project AND earlier.number BETWEEN first_changes.number AND versions.number - 1
         AND earlier.standing ->> 'verdict' = 'verified'),
    first_changes.parent)
FROM first_changes
WHERE first_changes.project = versions.project AND (versions.project, versions.number) IN receipts
    AND versions.number >= first_changes.number;

-- A hash of what the step was asked. Earlier steps have none, so an unfinished run goes on from its plan.
ALTER TABLE steps ADD COLUMN input TEXT NOT NULL DEFAULT '';
UPDATE runs SET request = json_set(request, '$.request.plan', json(plan)) WHERE state != 'done' AND plan IS NOT NULL;
