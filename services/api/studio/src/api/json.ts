/** JSON that keeps whole numbers of any size, such as an id in a request's body. */

const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };

Object.defineProperty(BigInt.prototype, "toJSON", {
  value(this: bigint) {
    return rawJSON?.(String(this));
  },
});

export function parseJson<T>(text: string): T {
  return JSON.parse(text, (_key, value, context?: { source?: string }) => {
    const source = context?.source ?? "";
    return /^-?\d{16,}$/.test(source) && !Number.isSafeInteger(value) ? BigInt(source) : value;
  });
}
