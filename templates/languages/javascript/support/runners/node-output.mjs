// A reporter for `node --test` that passes on what the tests print, and nothing else.
export default async function* reporter(source) {
  for await (const { type, data } of source) {
    if (type === "test:stdout" || type === "test:stderr") yield data.message.replace(/\n?$/, "\n");
  }
}
