// Vercel's AI SDK with its integration for the GenAI conventions, or with `legacy` that for its own `ai.*` keys.
import { createOpenAI } from "@ai-sdk/openai";
import { LegacyOpenTelemetry, OpenTelemetry } from "@ai-sdk/otel";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { APICallError, generateText, registerTelemetry, stepCountIs, tool } from "ai";
import { z } from "zod";

const provider = new NodeTracerProvider({
  resource: resourceFromAttributes({ "service.name": "desk" }),
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
});
provider.register();
registerTelemetry(process.argv.includes("legacy") ? new LegacyOpenTelemetry() : new OpenTelemetry());

const scenario = await (await fetch(`${process.env.STAND_IN}/scenario`)).json();
const find_parcel = tool({
  description: scenario.toolDescription,
  inputSchema: z.object({ code: z.string() }),
  async execute({ code }) {
    const response = await fetch(`${process.env.STAND_IN}/parcels/${code}`);
    if (!response.ok) throw new RangeError("no such parcel");
    return response.json();
  },
});

for (const prompt of scenario.questions) {
  await generateText({
    model: createOpenAI().chat("gpt-4o-mini"),
    system: scenario.instructions,
    prompt,
    tools: { find_parcel },
    stopWhen: stepCountIs(3),
    telemetry: { functionId: "clerk" },
  }).catch((error) => {
    if (!APICallError.isInstance(error)) throw error;
  });
}
await provider.shutdown();
