// Finds definitions by the look of a line, which serves most languages with no parser for any.

const MODIFIERS =
  '(?:(?:export|default|declare|public|private|protected|internal|static|final|abstract|sealed|open|override|data|async|suspend|unsafe|partial|virtual|pub(?:\\(\\w+\\))?) )'
const KEYWORDS =
  '(?:def|defp|defmodule|class|function\\*?|func|fn|fun|interface|struct|enum|trait|type|record|object|module|model|impl)'

const PATTERNS = [
  // class Invoice, def total(, func (s Server) total(
  new RegExp(
    `^\\s*${MODIFIERS}*${KEYWORDS} (?:\\([^()]*\\) )?(?:self\\.)?(\\w+)\\s*(?:[(<{:=[]|$|extends|implements|struct|interface|for|do)`,
  ),
  // export const total =
  /^(?:export )?(?:const|let|var|val) (\w+)/,
  // const total = async (, inside a function
  /^\s+const (\w+) = (?:async )?\([^()]*\) =>/,
  // public static int total(
  new RegExp(`^\\s*${MODIFIERS}+(?:[\\w.<>[\\],?]+ ){0,6}(\\w+)\\(`),
  // total(rows) {, or int total(int rows) {
  /^\s*(?:[\w.<>[\]*&:]+ ){0,2}\*?(?!(?:if|for|while|switch|catch|function|return)\b)(\w+)\([^()'"]*\)[^;=(){]{0,80}\{$/,
  /^CREATE TABLE (?:IF NOT EXISTS )?["`]?(\w+)/i,
]
const LONGEST_DEFINITION = 200

/** The name that a line defines, if it starts a function, a class or the like. */
export function definedName(line: string): string | undefined {
  if (line.length > LONGEST_DEFINITION) return undefined
  for (const pattern of PATTERNS) {
    const name = pattern.exec(line)?.[1]
    if (name) return name
  }
  return undefined
}
