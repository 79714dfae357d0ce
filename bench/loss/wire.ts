// A process that is the network between clients and a server in one network namespace. The server is at 10.77.0.1.
// A packet for 10.77.0.N goes to a TUN device, and comes back from there with its two addresses swapped, which leaves
// its checksums right. So a client that connects to 10.77.0.N reaches the server, over the conditions that N has.
import { execFileSync } from "node:child_process";
import { constants, openSync, readSync, writeSync } from "node:fs";
import { SeededRandom } from "../../core/game/random.ts";
import { type NetworkConditions, Path } from "../../devtools/simulator/network.ts";
import { Timeline } from "../../devtools/simulator/timeline.ts";

/** Offsets in an IPv4 header. */
const SOURCE = 12;
const DESTINATION = 16;
const POLL_MS = 1;
/** Node has no ioctl. This is TUNSETIFF, for bare IP packets. */
const NAME_THE_DEVICE =
  'open(my $tun, "+<&=3"); ioctl($tun, 0x400454ca, my $request = pack("Z16 s x22", "wire", 0x1001)) or die $!';

const device = openSync("/dev/net/tun", constants.O_RDWR | constants.O_NONBLOCK);
execFileSync("perl", ["-e", NAME_THE_DEVICE], { stdio: ["ignore", "inherit", "inherit", device] });
for (const command of ["link set lo up", "address add 10.77.0.1/24 dev wire", "link set wire up"])
  execFileSync("ip", command.split(" "));

const timeline = new Timeline();
const random = new SeededRandom(1);
const conditions: Record<number, NetworkConditions> = JSON.parse(process.argv[2]);
const paths = new Map(Object.entries(conditions).map(([host, given]) => [+host, new Path(timeline, random, given)]));

const buffer = Buffer.alloc(2048);

function nextPacket(): Buffer | undefined {
  try {
    return Buffer.from(buffer.subarray(0, readSync(device, buffer)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EAGAIN") return undefined;
    throw error;
  }
}

function carry(packet: Buffer): void {
  const path = packet[0] >> 4 === 4 ? paths.get(packet[DESTINATION + 3]) : undefined;
  if (!path || path.loses()) return;
  const source = packet.readUInt32BE(SOURCE);
  packet.writeUInt32BE(packet.readUInt32BE(DESTINATION), SOURCE);
  packet.writeUInt32BE(source, DESTINATION);
  // On average a packet waits half a poll to be read, and half a poll to be written.
  timeline.at(path.arrivalOf(timeline.now - POLL_MS), () => writeSync(device, packet));
}

// A stream reads one packet for each trip through the thread pool, which cannot keep up.
setInterval(() => {
  timeline.runUntil(performance.now());
  for (let packet = nextPacket(); packet; packet = nextPacket()) carry(packet);
}, POLL_MS);
process.on("disconnect", () => process.exit());
process.send?.("ready");
