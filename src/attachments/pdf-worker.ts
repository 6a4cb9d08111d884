import { extractText, getDocumentProxy } from 'unpdf'

export default async function textOfPdf(bytes: Uint8Array): Promise<string> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 })
  try {
    return (await extractText(pdf)).text.join('\n\n')
  } finally {
    await pdf.destroy()
  }
}
