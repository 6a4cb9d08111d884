const names = new Intl.DisplayNames('en', { type: 'language' })

/** A model follows "Ukrainian" more surely than "uk". */
export const languageName = (code: string): string => names.of(code) ?? code
