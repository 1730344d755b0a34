// Writes zod.json: field types as zod writes them, and which of samples.json zod itself accepts for each.
// Run in this folder: npm install --no-save zod@4 && node zod_types.mjs
import { readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";

const card = z.object({ kind: z.literal("card"), last4: z.string().length(4) });
const bank = z.object({ kind: z.literal("bank"), iban: z.string() });
const tree = z.object({ name: z.string(), get children() { return z.array(tree); } });

const types = {
  any: z.any(),
  null: z.null(),
  boolean: z.boolean(),
  string: z.string(),
  "string, not empty": z.string().min(1),
  "string, at most 10": z.string().max(10),
  "string of 3": z.string().length(3),
  "string, nullable": z.string().nullable(),
  regex: z.string().regex(/^[A-Z]{3}$/),
  startsWith: z.string().startsWith("A"),
  "startsWith and endsWith": z.string().startsWith("A").endsWith("Z"),
  includes: z.string().includes("-"),
  lowercase: z.string().lowercase(),
  templateLiteral: z.templateLiteral(["INV-", z.int()]),
  email: z.email(),
  url: z.url(),
  uuid: z.uuid(),
  uuidv4: z.uuidv4(),
  guid: z.guid(),
  datetime: z.iso.datetime(),
  "datetime with offset": z.iso.datetime({ offset: true }),
  date: z.iso.date(),
  duration: z.iso.duration(),
  ipv4: z.ipv4(),
  base64: z.base64(),
  jwt: z.jwt(),
  number: z.number(),
  positive: z.number().positive(),
  nonnegative: z.number().nonnegative(),
  share: z.number().min(0).max(1),
  cents: z.number().multipleOf(0.01),
  int: z.int(),
  "int, positive": z.int().positive(),
  "int, from 1": z.int().min(1),
  "int, 1 to 3": z.int().min(1).max(3),
  "int, by 5": z.int().multipleOf(5),
  literal: z.literal("a"),
  literals: z.literal([1, 2, 3]),
  enum: z.enum(["a", "b"]),
  "union of literals": z.union([z.literal("b"), z.literal("a")]),
  "string or number": z.union([z.string(), z.number()]),
  "exclusive union": z.xor([z.number(), z.int()]),
  "array of any": z.array(z.any()),
  "array of strings": z.array(z.string()),
  "array, 1 to 2": z.array(z.string()).min(1).max(2),
  "array of numbers": z.array(z.number()),
  tuple: z.tuple([z.string(), z.number()]),
  "tuple with a rest": z.tuple([z.string()], z.number()),
  record: z.record(z.string(), z.number()),
  "record of any": z.record(z.string(), z.unknown()),
  "record by enum": z.record(z.enum(["a", "b"]), z.number()),
  partialRecord: z.partialRecord(z.enum(["a", "b"]), z.number()),
  "record by pattern": z.record(z.string().regex(/^x-/), z.string()),
  looseRecord: z.looseRecord(z.string().regex(/^x-/), z.string()),
  object: z.object({ a: z.number() }),
  "object, optional field": z.object({ a: z.number(), b: z.string().optional() }),
  strictObject: z.strictObject({ a: z.number() }),
  looseObject: z.looseObject({ a: z.number() }),
  catchall: z.object({ a: z.number() }).catchall(z.string()),
  intersection: z.intersection(z.object({ a: z.number() }), z.object({ b: z.string() })),
  card,
  discriminatedUnion: z.discriminatedUnion("kind", [card, bank]),
  "union of objects": z.union([bank, card]),
  recursive: tree,
  json: z.json(),
};

const samples = JSON.parse(readFileSync("samples.json", "utf8"));
const lines = Object.entries(types).map(([name, type]) => JSON.stringify({
  name,
  schema: z.toJSONSchema(z.object({ field: type }), { io: "input" }),
  accepts: samples.flatMap((sample, number) => (type.safeParse(sample).success ? [number] : [])),
}));
const { major, minor, patch } = z.core.version;
writeFileSync("zod.json", `{"writer": "zod ${major}.${minor}.${patch}", "types": [\n${lines.join(",\n")}\n]}\n`);
