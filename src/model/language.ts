const NOT_PROSE = /`[^`]*`|"[^"\n]*"|«[^»\n]*»|“[^”\n]*”|\S*[\d_/\\@=<>]\S*/g

/** Whether a model's question with its options, or an obstacle, is clearly not in `language`. */
export async function isWrongLanguage(text: string, language: string): Promise<boolean> {
  const { eld } = await import('eld/extrasmall')
  if (!Object.values(eld.info().Languages).includes(language)) return false
  const result = eld.detect(text.replace(NOT_PROSE, ' '))
  return result.isReliable() && (result.getScores()[result.language] ?? 0) - (result.getScores()[language] ?? 0) > 0.1
}
