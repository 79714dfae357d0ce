export { app as default, Matchmaker, Room } from "rollroom/worker";
