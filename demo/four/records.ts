import { connectRecords } from "rollroom/records/client";

/** This browser's guest. */
export const records = connectRecords();
