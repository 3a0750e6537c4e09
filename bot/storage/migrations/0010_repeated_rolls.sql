-- Batches up to this number were stored without a check for repeats, so a report looks for them. 0 once it has found none.
ALTER TABLE fairness_dice ADD COLUMN unchecked_batches INTEGER NOT NULL DEFAULT 0;
UPDATE fairness_dice SET unchecked_batches = batches_begun WHERE batches_begun > 1;

-- JSON: that it was logged with again:true, or which sheet grew by it. Null for an ordinary batch.
ALTER TABLE fairness_batches ADD COLUMN origin TEXT;
