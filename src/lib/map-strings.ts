/** A copy of plain data, with each string in it changed. Keys stay as they are. */
export function mapStrings<Data>(data: Data, change: (text: string) => string): Data {
  return JSON.parse(JSON.stringify(data), (_key, value) => (typeof value === 'string' ? change(value) : value))
}
