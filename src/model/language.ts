import { inThread } from '../lib/threads.ts'
import type { LanguageCheck } from './language-worker.ts'

// The detector's tables are large and slow to parse.
const check = inThread<LanguageCheck, boolean>('model/language-worker.js')

/** Whether a question with its options (one a line), or an obstacle, is clearly not in `language` (an ISO 639 code). */
export const isWrongLanguage = (text: string, language: string): Promise<boolean> => check({ text, language })

/** Call this as a model call starts, and the check of its reply need not wait. A failure shows in that check. */
export function loadLanguageDetector(): void {
  isWrongLanguage('', 'en').catch(() => {})
}
