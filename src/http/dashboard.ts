import { ADMIN_SECURITY } from './auth.ts'
import { Query } from './dashboard/page.ts'
import type { SendPage } from './pages.ts'
import type { Routes } from './types.ts'

export const dashboardRoutes: Routes<{ sendPage: SendPage }> = async (app, { reads, sendPage }) => {
  const schema = { summary: 'The dashboard', security: ADMIN_SECURITY, querystring: Query }
  app.get('/', { schema }, async ({ query }, reply) => {
    const page = await reads.readPage(query)
    return sendPage(reply.code(page.template === 'missing' ? 404 : 200), page)
  })
}
