import { renderPrompt } from '../model/prompt-file.ts'

const OUR_TAGS =
  /<(?=\/?(?:team|notes|related|said|decision|article|fields|map|excerpt|missing|issue|file|image|unread|comment|question|response|ready|last)\b)/gi

/** People's text goes in as it is, but cannot close its tag and pose as someone else's. */
export const asData = (value: unknown): string => String(value).replace(OUR_TAGS, '&lt;')

/** Fills in a part of the triage prompt. */
export const renderData = (name: string, values: object): string => renderPrompt(`triage/${name}`, values, asData)
