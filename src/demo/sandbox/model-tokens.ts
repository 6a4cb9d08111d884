import sharp from 'sharp'

const BYTES_PER_TOKEN = 4
const PATCH_PIXELS = 32
const TOKENS_PER_PATCH = 1.2
const HIGH_DETAIL_PATCHES = 2500

export interface ImagePart {
  url: string
  detail?: string
}

export const textTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)

/** OpenAI's formula, for an image in a data URL. */
export async function imageTokens({ url, detail }: ImagePart): Promise<number> {
  const { width, height } = await sharp(Buffer.from(url.slice(url.indexOf(',') + 1), 'base64')).metadata()
  const patches = Math.ceil(width / PATCH_PIXELS) * Math.ceil(height / PATCH_PIXELS)
  return Math.ceil((detail === 'high' ? Math.min(patches, HIGH_DETAIL_PATCHES) : patches) * TOKENS_PER_PATCH)
}
