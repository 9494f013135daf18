// Score rows with an exported ONNX model on onnxruntime-web. The same calls work in a browser.
//
//     npm install
//     node client.js model.onnx rows.json
//
// rows.json is a list of objects from column name to value, with null for a missing value.

const { readFileSync } = require("node:fs");
const ort = require("onnxruntime-web");

function tensorOf(rows, { name, type }) {
  const missing = type === "string" ? "" : NaN;
  return new ort.Tensor(type, rows.map((row) => row[name] ?? missing), [rows.length]);
}

function valueAt({ data, dims, type }, row) {
  if (dims.length === 2) return Array.from(data.slice(row * dims[1], (row + 1) * dims[1]));
  if (type === "bool") return Boolean(data[row]);
  return type === "int64" ? Number(data[row]) : data[row];
}

async function main(modelPath, rowsPath) {
  const session = await ort.InferenceSession.create(readFileSync(modelPath));
  const rows = JSON.parse(readFileSync(rowsPath, "utf8"));
  const feeds = Object.fromEntries(session.inputMetadata.map((input) => [input.name, tensorOf(rows, input)]));
  const outputs = Object.entries(await session.run(feeds));
  rows.forEach((_, row) => {
    console.log(JSON.stringify(Object.fromEntries(outputs.map(([name, tensor]) => [name, valueAt(tensor, row)]))));
  });
}

main(...process.argv.slice(2));
