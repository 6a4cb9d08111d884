// Sends the request that a form on /docs describes, and shows the reply as text.
async function send(form) {
  let path = form.dataset.path.slice(1)
  const query = new URLSearchParams()
  for (const { name, value, dataset } of form.querySelectorAll('[data-in]')) {
    if (dataset.in === 'path') path = path.replace(`{${name}}`, encodeURIComponent(value))
    else if (value) query.set(name, value)
  }
  const token = form.elements.token?.value.trim()
  const body = form.elements.body?.value
  const reply = await fetch(`${form.dataset.root}${path}?${query}`, {
    method: form.dataset.method,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
    },
    body,
    // Otherwise a wrong token would open the browser's password box.
    credentials: 'omit',
  })
  return `${reply.status} ${reply.statusText}\n${await reply.text()}`
}

for (const form of document.querySelectorAll('.route form')) {
  form.addEventListener('submit', async (event) => {
    event.preventDefault()
    const output = form.querySelector('output')
    output.value = 'Sending…'
    output.value = await send(form).catch((error) => `The request failed: ${error.message}`)
  })
}
