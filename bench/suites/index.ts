import { measurePrediction } from "../prediction.ts";
import type { Suite } from "../row.ts";
import { audience, audienceOnWorkerd } from "./audience.ts";
import { bundle } from "./bundle.ts";
import { crowd } from "./crowd.ts";
import { exactMath } from "./exact-math.ts";
import { freePlan } from "./free-plan.ts";
import { join } from "./join.ts";
import { loss } from "./loss.ts";
import { matchmaker } from "./matchmaker.ts";
import { memory, referee } from "./memory.ts";
import { pacing } from "./pacing.ts";
import { phone } from "./phone.ts";
import { records } from "./records.ts";
import { saves } from "./saves.ts";
import { latency, load } from "./sockets.ts";
import { scale, tick, wasm } from "./tick.ts";
import { views } from "./views.ts";
import { wire } from "./wire.ts";

export const SUITES: Record<string, Suite> = {
  tick,
  scale,
  wasm,
  "exact-math": exactMath,
  memory,
  referee,
  saves,
  views,
  wire,
  "free-plan": freePlan,
  crowd,
  audience,
  "audience-workerd": audienceOnWorkerd,
  matchmaker,
  records,
  latency,
  load,
  loss,
  join,
  pacing,
  phone,
  bundle,
  prediction: measurePrediction,
};
