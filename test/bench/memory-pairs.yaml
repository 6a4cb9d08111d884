# Model-written and model-labelled, about the back office of a wholesale shop. Each entry is an earlier decision and two
# later issues that leave a point open: one that the decision settles (`applies`), and one that it does not (`seems`).
# `language` is that of the decision, and `later` that of the two issues; both default to English. `keywords` were written
# by a model that saw the prompt's rule and the decisions, and none of the later issues.
- summary: Net and gross totals differ by a cent
  question: Where is VAT rounded on the documents that customers get?
  chosen: On each line, then summed, on every customer document
  rejected: Once, on the total
  keywords:
    [
      "VAT, tax, rounding, cent difference, line totals, net, gross, invoice, quote, credit note, receipt",
      "НДС, налог, округление, копейки, построчно, итог, нетто, брутто, счёт, коммерческое предложение, кредит-нота, чек",
      "IVA, impuesto, redondeo, céntimos, línea, total, neto, bruto, factura, presupuesto, abono, recibo",
    ]
  applies:
    title: Show tax on quotes
    description: Quotes list net prices only. Add the tax and the gross sum. Working it out per position or on the whole gives sums a cent or two apart, and buyers do check.
  seems:
    title: VAT on supplier bills is a cent off
    description: When we type in a supplier's bill, our VAT is sometimes a cent away from what is printed on it. We could round per line or on the total, or take their figure. Make the mismatch go away.
    open: Whether VAT on suppliers' bills is recomputed, and how, or taken as printed.
- summary: Close a customer account
  question: What happens to a customer's past orders when the account is removed?
  chosen: They are kept, with the name and contacts blanked out
  rejected: They are deleted with it
  keywords:
    [
      "delete account, close, erase, anonymise, GDPR, personal data, order history, retention, forgotten, inactive customers, purge",
      "удаление аккаунта, закрытие, обезличивание, анонимизация, персональные данные, история заказов, хранение, забвение, неактивные клиенты, очистка",
      "eliminar cuenta, baja, borrar, anonimizar, RGPD, datos personales, historial de pedidos, conservación, olvido, clientes inactivos",
    ]
  applies:
    title: Purge buyers who have been inactive for six years
    description: A monthly job should remove buyers with no login or purchase in six years. Most of them have purchase history, which has to be dealt with somehow.
  seems:
    title: Remove a sales rep's account
    description: Admins need to delete the account of a sales rep who has left. Reps have past and open orders under their name, which have to be dealt with somehow.
    open: What happens to the orders of a sales rep whose account is deleted.
- summary: Daily sales figures are off around midnight
  question: In which time zone does a day start in reports?
  chosen: The head office's, Madrid, in all reports
  rejected: That of whoever is looking
  keywords:
    [
      "time zone, midnight, day boundary, Madrid, UTC, local time, reports, dashboard, date filter, month end",
      "часовой пояс, полночь, начало суток, Мадрид, UTC, местное время, отчёты, дашборд, фильтр дат, конец месяца",
      "zona horaria, medianoche, inicio del día, Madrid, UTC, hora local, informes, panel, fechas, cierre mensual",
    ]
  applies:
    title: Report of returns per day
    description: Add a report with the number of returns for each date of a chosen month. Our people sit in Madrid, Almaty and Lima, so late evening returns fall on different dates for them.
  seems:
    title: Same-day dispatch cut-off
    description: Orders placed before 14:00 should show "ships today". We have warehouses in Madrid and Lima and customers in five time zones.
    open: Whose time zone the dispatch cut-off is in.
- summary: Two promo codes on one order
  question: Can a customer combine promotional discounts?
  chosen: No, promotions of any kind never add up, and the larger one wins
  rejected: Yes, they add up
  keywords:
    [
      "promo code, coupon, voucher, discount, stacking, combine, promotion, sale, campaign, loyalty, best offer",
      "промокод, купон, скидка, суммирование, совмещение, акция, распродажа, кампания, лояльность, бонус, наибольшая скидка",
      "código promocional, cupón, vale, descuento, acumular, combinar, promoción, rebajas, campaña, fidelidad, mejor oferta",
    ]
  applies:
    title: Spring sale of 15% on garden tools
    description: Take 15% off the Garden category from 1 to 30 April. Many buyers still hold the 10% voucher from the newsletter and will try it on the same basket.
  seems:
    title: Discount for paying early
    description: Finance wants 2% off any invoice that is paid within ten days. It is a payment term and no promotion. Some customers already have a negotiated contract rebate of 5%.
    open: Whether the early payment discount adds to a contract rebate.
- summary: Refund for a cancelled order
  question: Where does money go that we give back to a customer who paid by card?
  chosen: Always back to the card that paid
  rejected: To their store credit
  keywords:
    [
      "refund, money back, reimbursement, card, original payment method, store credit, return, cancellation, missing goods, compensation",
      "возврат денег, возмещение, карта, исходный способ оплаты, баланс, возврат товара, отмена, недовоз, компенсация",
      "reembolso, devolver dinero, reintegro, tarjeta, medio de pago original, saldo, devolución, cancelación, faltantes, compensación",
    ]
  applies:
    title: Pay back the difference when we ship short
    description: If a card order for ten goes out with eight, the buyer should get the price of two back automatically. Support has been doing it by hand, some as account balance and some as money.
  seems:
    title: Refund orders paid in cash on delivery
    description: The Refund button is disabled for orders that were paid in cash to the courier. Enable it. We hold no bank details for most of these customers.
    open: How a customer who paid in cash gets the money back.
- summary: Checkout oversells
  question: What happens when a customer orders more than is in stock?
  chosen: The order is accepted and the rest is back-ordered, however it was placed
  rejected: The order is refused
  keywords:
    [
      "out of stock, oversell, back-order, shortage, availability, insufficient inventory, checkout, phone order, API, reorder",
      "нет в наличии, нехватка, остаток, под заказ, допоставка, дефицит, склад, оформление, телефонный заказ, API, повторный заказ",
      "sin existencias, agotado, sobreventa, pedido pendiente, falta de stock, disponibilidad, inventario, compra, pedido telefónico, API",
    ]
  applies:
    title: Buy again button
    description: Add a button on a past purchase that places the same one again in one click. Quite often the warehouse no longer has enough of one of the items.
  seems:
    title: Transfers can take more than the stock
    description: A transfer between our warehouses for 50 units goes through when the source has 30 in stock, and the count goes negative. That must not happen.
    open: Whether a transfer for more than the stock is refused, cut down or left waiting.
- summary: Fix a typo in an issued invoice
  question: Can an invoice be changed after it is issued?
  chosen: Never, any correction is a credit note and a new invoice
  rejected: Yes, until it is paid
  keywords:
    [
      "issued invoice, edit, correct, amend, immutable, credit note, reissue, void, billing address, wrong amount, regenerate",
      "выставленный счёт, исправление, редактирование, корректировка, кредит-нота, сторно, перевыставить, аннулировать, реквизиты, неверная сумма, опечатка",
      "factura emitida, modificar, corregir, rectificativa, abono, nota de crédito, reemitir, anular, datos fiscales, importe erróneo",
    ]
  applies:
    title: Change the billing address of an order
    description: Support should be able to change who an order is billed to. For about half of these requests the bill has gone out already, and the buyer wants it to show the new address.
  seems:
    title: Correct a quote after it is sent
    description: Reps need to fix prices on a quote that the customer has already received. Unlike an invoice it is no tax document, but customers refer to it by its number.
    open: Whether a sent quote is edited in place or replaced by a new one.
- summary: Product import stops on a bad row
  question: What does a file import do when some rows are invalid?
  chosen: Every import loads nothing, and lists the bad rows
  rejected: It loads the good rows and skips the rest
  keywords:
    [
      "import, upload, file, CSV, spreadsheet, invalid rows, validation errors, all or nothing, partial load, bulk, price list",
      "импорт, загрузка, файл, CSV, таблица, ошибочные строки, проверка, всё или ничего, частичная загрузка, массово, прайс-лист",
      "importación, subir, archivo, CSV, hoja, filas inválidas, errores, validación, todo o nada, carga masiva, tarifa",
    ]
  applies:
    title: Upload contract prices from a spreadsheet
    description: Managers want to upload a sheet with the columns customer, SKU and price. Real sheets run to thousands of lines, and a few always have an unknown SKU or text for a price.
  seems:
    title: Mark many orders as shipped at once
    description: Add "Mark as shipped" for the ticked rows of the order list. Some of the ticked rows may be invalid for it, being unpaid or cancelled.
    open: Whether a bulk action does the valid orders or none when some are invalid.
- summary: Margin column in the catalogue
  question: Who among our staff may see purchase costs and margins?
  chosen: Only finance and admins, wherever they appear
  rejected: All staff
  keywords:
    [
      "margin, purchase cost, supplier price, profit, markup, visibility, permissions, roles, finance, admin, reps, exports, stock value",
      "маржа, себестоимость, закупочная цена, прибыль, наценка, видимость, права доступа, роли, финансы, администратор, менеджеры, выгрузка",
      "margen, coste, precio de compra, beneficio, rentabilidad, visibilidad, permisos, roles, finanzas, administrador, comerciales, exportación",
    ]
  applies:
    title: Show profit on the order page
    description: Under the order total, show what we paid for the goods and what we earn. The page is used by reps, packers, support and accountants.
  seems:
    title: Show commission on the order page
    description: Under the order total, show the commission that the rep earns on it. The page is used by reps, packers, support and finance, and pay is a touchy subject.
    open: Who may see a rep's commission.
- summary: Dollar orders in the revenue total
  question: Which exchange rate converts a sale in a foreign currency in our figures?
  chosen: The central bank's rate on the day of the sale
  rejected: Today's rate
  keywords:
    [
      "exchange rate, foreign currency, conversion, dollars, pounds, euros, central bank, ECB, sale date, revenue, commission, reports",
      "курс, валюта, пересчёт, конвертация, доллары, фунты, евро, центробанк, дата продажи, выручка, комиссия, отчёты",
      "tipo de cambio, divisa, conversión, dólares, libras, euros, banco central, BCE, fecha de venta, ingresos, comisiones",
    ]
  applies:
    title: Top customers of the year
    description: List the twenty buyers with the highest turnover this year, in euros. Several pay in USD or GBP, which moved by a tenth over the year.
  seems:
    title: Show catalogue prices in dollars
    description: US visitors should see and pay prices in USD. We keep prices in euros only. The exchange rate moves daily, and buyers dislike prices that do.
    open: Which rate sets dollar prices in the catalogue, and how often it changes.
- summary: Free delivery from 200 euros
  question: Which amount counts towards a basket threshold, such as free delivery?
  chosen: For every threshold, the goods after discounts and without VAT
  rejected: The gross sum before discounts
  keywords:
    [
      "threshold, free shipping, minimum order, basket value, cart subtotal, after discounts, excluding VAT, gift, qualify, spend",
      "порог, бесплатная доставка, минимальный заказ, сумма корзины, после скидок, без НДС, подарок, условие акции, подытог",
      "umbral, envío gratis, pedido mínimo, importe del carrito, cesta, subtotal, tras descuentos, sin IVA, regalo, portes",
    ]
  applies:
    title: Minimum purchase of 50 euros
    description: Block checkout for carts under 50 euros, with a message. Carts near the limit can be above or below it depending on tax and vouchers.
  seems:
    title: Rep's yearly bonus threshold
    description: A rep earns the bonus at 500,000 euros of sales a year. Show who has reached the threshold. Reps argue about whether unpaid and returned orders count.
    open: Whether unpaid and returned orders count towards the bonus.
- summary: Customer over the credit limit
  question: What happens to an order that takes a customer past their credit limit?
  chosen: It is saved on hold until finance releases it, in every channel
  rejected: It is refused
  keywords:
    [
      "credit limit, exceeded, debt, on hold, blocked order, finance approval, release, pay on account, channel, API, recurring",
      "кредитный лимит, превышение, долг, задолженность, блокировка заказа, удержание, согласование, финансы, отсрочка, канал, API",
      "límite de crédito, excedido, deuda, riesgo, pedido retenido, bloqueo, aprobación, finanzas, liberar, pago aplazado, canal",
    ]
  applies:
    title: Standing weekly orders
    description: Let buyers who pay on account have a basket placed automatically every Monday. Nobody is at the screen then, and some will already owe more than we allow them.
  seems:
    title: Spending limit for a customer's employees
    description: A customer's own admin should set a monthly limit for each of their employees. It is their budget and no credit of ours. Orders past the limit must not just go through.
    open: Whether an order past an employee's limit is refused or sent for approval, and to whom.
- summary: Price changed while the order was open
  question: Which price holds when the catalogue price changes after a customer has placed an order?
  chosen: The price at the time of ordering, for all goods on it, however late they ship
  rejected: The price on the day of shipping
  keywords:
    [
      "price change, increase, locked price, repricing, open order, catalogue, price list update, back-order, pre-order, late shipment",
      "изменение цены, подорожание, фиксация цены, переоценка, открытый заказ, каталог, новый прайс, допоставка, предзаказ, поздняя отгрузка",
      "cambio de precio, subida, precio fijado, recalcular, pedido abierto, catálogo, nueva tarifa, pendiente, preventa, envío tardío",
    ]
  applies:
    title: Bill pre-orders when the goods arrive
    description: Create the bill for a pre-order automatically when it ships. That can be three months after it was placed, and by then the item often costs more.
  seems:
    title: Saved shopping lists
    description: Buyers can save a basket as a list and send it to their boss, who orders it weeks later. The catalogue price often changes in between, and the boss approved the old sum.
    open: Whether a saved list that is not yet ordered keeps its old prices.
- summary: Which batch does the picker take
  question: From which batch are goods taken for a customer's order?
  chosen: Always the one that expires first
  rejected: The one that arrived first
  keywords:
    [
      "batch, lot, expiry, best before, shelf life, FEFO, FIFO, picking, allocation, stock rotation, warehouse, replacement",
      "партия, серия, срок годности, FEFO, FIFO, сборка, отбор, резервирование, ротация, склад, комплектация, замена",
      "lote, caducidad, consumo preferente, vida útil, FEFO, FIFO, picking, preparación, asignación, rotación, almacén, reposición",
    ]
  applies:
    title: Print the lot number on the pick list
    description: The pick list should tell the packer which lot to take for each line. Most foods are on the shelf in several lots, and a newer delivery sometimes has an earlier best-before date.
  seems:
    title: Value the stock at year end
    description: Finance needs the value of the stock on 31 December. Batches of one product were bought at different costs, and the auditor will ask which method we use.
    open: Which costing method values the stock.
- summary: Language of the order confirmation
  question: In which language do we write to a customer?
  chosen: All mail and documents use the language in the customer's profile
  rejected: The language of the delivery country
  keywords:
    [
      "language, locale, translation, customer profile, email, notification, confirmation, reminder, invoice PDF, delivery note, template",
      "язык, локаль, перевод, профиль клиента, письмо, уведомление, подтверждение, напоминание, счёт, накладная, шаблон, документы",
      "idioma, lengua, traducción, perfil del cliente, correo, notificación, confirmación, recordatorio, factura, albarán, plantilla",
    ]
  applies:
    title: Back in stock notification
    description: Mail signed-in buyers who pressed "Notify me" when the item is available again. We have the text in three translations. Some browse in one, have another set, and live in a third country.
  seems:
    title: Translate the customs declaration
    description: The declaration that we hand to the carrier for customs officers is in Spanish only, and parcels get stuck. The customer never sees it. It needs to be in a suitable language.
    open: Which language the customs declaration is in.
- summary: Payment due on a Sunday
  question: What happens when a customer's payment falls due on a weekend or holiday?
  chosen: It moves to the next working day
  rejected: It stays as it is
  keywords:
    [
      "due date, payment deadline, weekend, holiday, business day, overdue, late fee, reminder, terms, instalment, direct debit",
      "срок оплаты, выходной, праздник, рабочий день, перенос, просрочка, пени, напоминание, отсрочка, рассрочка, списание",
      "vencimiento, plazo de pago, fin de semana, festivo, día hábil, mora, recargo, recordatorio, cuotas, domiciliación",
    ]
  applies:
    title: Pay in three instalments
    description: Split bills over 3,000 euros into three equal parts, payable 30, 60 and 90 days after issue. Some of those dates will be Saturdays or Christmas, when banks are shut.
  seems:
    title: Recurring delivery falls on a holiday
    description: Restaurants get fresh goods every Thursday. When that is a holiday we do not drive, and the delivery is silently lost. They cannot be left without food for the weekend.
    open: Whether a delivery on a holiday moves earlier or later.
- summary: Same company registered twice
  question: What makes two customer records the same customer?
  chosen: The same tax number, whatever the name or email
  rejected: The same email address
  keywords:
    [
      "duplicate customer, same company, tax number, VAT ID, unique, merge, matching, registration, customer import, CRM sync, branch",
      "дубликат клиента, одна компания, ИНН, налоговый номер, уникальность, объединение, сопоставление, регистрация, импорт клиентов, CRM, филиал",
      "cliente duplicado, misma empresa, NIF, CIF, único, fusionar, coincidencia, registro, importar clientes, CRM, sucursal",
    ]
  applies:
    title: Bring buyers over from the old CRM
    description: Copy the 4,000 companies from the old CRM, without creating those that we already have. Names and emails are often spelled differently in the two systems.
  seems:
    title: Duplicate products from supplier feeds
    description: Two suppliers' feeds create the same product twice. Records that are the same should become one. Names differ, and barcodes are sometimes missing or reused.
    open: What makes two products the same.
- summary: Customer cancels too late
  question: Until when may a customer change or cancel an order on their own?
  chosen: Until picking starts, for any change
  rejected: Until it is handed to the carrier
  keywords:
    [
      "cancel order, edit, amend, cutoff, deadline, picking started, self-service, change address, add items, quantity, delivery date",
      "отмена заказа, изменение, редактирование, крайний срок, начало сборки, личный кабинет, смена адреса, добавить товар, количество, дата доставки",
      "cancelar pedido, anular, modificar, plazo, preparación iniciada, autoservicio, cambiar dirección, añadir artículos, cantidad, fecha de entrega",
    ]
  applies:
    title: Let buyers fix the delivery address
    description: Buyers phone us to correct the address on a purchase. Let them do it in their account, as long as it is not too late.
  seems:
    title: Customer withdraws a return request
    description: Let customers cancel a return request in their account, as long as it is not too late. A request is approved, collected, received and then refunded.
    open: Until which step a return request can be withdrawn.
- summary: Customer paid too much
  question: What do we do with money that a customer pays beyond what is owed?
  chosen: It stays on their balance and pays the next invoice
  rejected: It is sent back at once
  keywords:
    [
      "overpayment, paid twice, excess, surplus, customer balance, credit, next invoice, offset, refund, bank transfer, reconciliation",
      "переплата, двойная оплата, излишек, баланс клиента, аванс, следующий счёт, зачёт, возврат, перевод, сверка",
      "sobrepago, pago duplicado, exceso, sobrante, saldo a favor, anticipo, próxima factura, compensar, reembolso, transferencia, conciliación",
    ]
  applies:
    title: Match bank transfers automatically
    description: Match incoming transfers to bills by the reference in the text, and mark them paid. Leave short payments for a person. Buyers often round up or pay twice, and that should need no person.
  seems:
    title: Supplier delivers more than we ordered
    description: Receiving fails when a supplier sends 110 units against an order of 100, and bills for the surplus too. The clerk needs a way to finish the receipt.
    open: Whether a supplier's surplus is accepted and paid for, or sent back.
- summary: Shipping cost of a split order
  question: Who pays the extra shipping when we send one order in several parcels?
  chosen: We do, and the customer pays for one shipment only
  rejected: The customer pays for each
  keywords:
    [
      "split shipment, partial delivery, several parcels, shipping fee, freight, extra charge, back-order, multiple warehouses, charged once",
      "разделение заказа, частичная отгрузка, несколько посылок, стоимость доставки, доплата, допоставка, разные склады, кто платит",
      "envío dividido, entrega parcial, varios paquetes, bultos, gastos de envío, portes, recargo, pendiente, varios almacenes",
    ]
  applies:
    title: Send from two warehouses
    description: When no single warehouse has everything, send each part from where it is. Each part has its own carrier fee, and checkout has to show the delivery charge.
  seems:
    title: Shipping cost of a return
    description: Generate a carrier label when a customer returns goods, one per parcel. A label costs about nine euros. Returns are for faults as well as for a change of mind.
    open: Who pays for return shipping.
- language: ru
  later: en
  summary: Товар снят с продажи
  question: Что видит покупатель на месте товара, снятого с продажи?
  chosen: Товар везде остаётся виден с пометкой и ссылкой на замену
  rejected: Товар исчезает
  keywords:
    [
      "discontinued, withdrawn, delisted, archived product, replacement, successor, substitute, hidden, 404, search, favourites, reorder",
      "снят с продажи, архивный товар, замена, аналог, пометка, скрыть, 404, поиск, избранное, повторный заказ, каталог",
      "descatalogado, retirado, producto archivado, sustituto, reemplazo, alternativa, ocultar, 404, búsqueda, favoritos, repetir pedido",
    ]
  applies:
    title: Favourites list
    description: Let buyers star items and see them on a Favourites page. Over time some of the starred items will be ones that we no longer sell.
  seems:
    title: Discontinued products in the marketplace feed
    description: Our feed to the marketplace still lists discontinued products, and it fines us for offers that we cannot fill. Dropping an offer loses its reviews for good, while zero stock lowers our rank.
    open: Whether discontinued products are dropped from the feed or sent with no stock.
- language: ru
  later: en
  summary: Резерв висит неделями
  question: Сколько держится резерв товара под неоплаченный заказ?
  chosen: Трое суток при любом способе оплаты, затем заказ отменяется
  rejected: Пока менеджер его не снимет
  keywords:
    [
      "stock reservation, hold, unpaid order, expiry, timeout, three days, auto-cancel, release stock, prepayment, bank transfer, failed payment",
      "резерв, бронь, неоплаченный заказ, срок, трое суток, автоотмена, снятие резерва, предоплата, банковский перевод, ожидание оплаты",
      "reserva de stock, pedido sin pagar, caducidad, tres días, cancelación automática, liberar existencias, prepago, transferencia, pago fallido",
    ]
  applies:
    title: Pay by payment link
    description: Reps should be able to place an order and mail the buyer a link to pay it. The goods are set aside meanwhile, but not for ever.
  seems:
    title: Reserve stock for a tender
    description: Reps need to reserve stock for a public tender before any order exists. Tenders take from weeks to months to be awarded. A forgotten reservation should not block stock for ever.
    open: How long a reservation for a tender lasts.
- language: ru
  later: es
  summary: Частичная оплата при нескольких счетах
  question: Какой счёт гасит платёж клиента, если счёт не указан?
  chosen: Всегда самый старый из неоплаченных
  rejected: Тот, у которого совпадает сумма
  keywords:
    [
      "payment allocation, matching, oldest invoice, no reference, partial payment, unpaid invoices, bank statement, reconciliation, settle debt, apply credit",
      "разнесение платежей, погашение, старый счёт, без назначения, частичная оплата, неоплаченные счета, выписка, сверка, долг, зачёт",
      "imputación de pagos, factura más antigua, sin referencia, pago parcial, facturas pendientes, extracto, conciliación, deuda, aplicar saldo",
    ]
  applies:
    title: Cobros en efectivo del repartidor
    description: El repartidor debe poder anotar en la app el dinero que le entrega un cliente a cuenta de su deuda. Solo escribe el importe, y el cliente suele deber varias facturas.
  seems:
    title: Proponer qué facturas de proveedores pagar
    description: Tesorería indica cuánto dinero hay esta semana y el sistema propone qué facturas pendientes de proveedores pagar. No alcanza para todas; unas son antiguas, otras tienen descuento por pronto pago.
    open: In which order suppliers' invoices are proposed for payment.
- language: es
  later: en
  summary: Cantidades que no llenan una caja
  question: ¿Qué pasa si un cliente pide una cantidad que no es múltiplo de la caja?
  chosen: Siempre se redondea hacia arriba a cajas enteras y se le avisa
  rejected: Se rechaza la línea
  keywords:
    [
      "pack size, case, box, carton, multiple, round up, quantity, loose units, minimum, quick order, order upload",
      "кратность, упаковка, коробка, ящик, округление вверх, количество, поштучно, минимальная партия, быстрый заказ, загрузка заказа",
      "caja, múltiplo, embalaje, paquete, redondeo al alza, cantidad, unidades sueltas, mínimo, pedido rápido, aviso",
    ]
  applies:
    title: Quick order by pasting a list
    description: Let buyers paste lines of "SKU amount" to fill the cart. Many items are sold only by the case of 6 or 12, and people will paste 10.
  seems:
    title: Returns of part of a box
    description: A customer bought a box of 12 and wants to return a quantity of 5. The return form crashes when it is no multiple of the pack. We cannot resell loose units.
    open: Whether part of a box can be returned.
- language: es
  later: en
  summary: Quién recibe las facturas
  question: ¿A quién del cliente enviamos los correos sobre facturas y pagos?
  chosen: Solo al contacto de contabilidad, o al titular si no lo hay
  rejected: A quien hizo el pedido
  keywords:
    [
      "recipient, billing email, accounting contact, accounts payable, account owner, invoice, payment reminder, dunning, statement, credit note, copy",
      "получатель, адресат, бухгалтерия, контакт, владелец аккаунта, счёт, напоминание об оплате, акт сверки, кредит-нота, рассылка, копия",
      "destinatario, correo de facturación, contacto de contabilidad, titular, factura, recordatorio de pago, reclamación, extracto, abono, copia",
    ]
  applies:
    title: Chase overdue bills
    description: Send the existing "overdue" mail once, seven days after a bill falls due. A buying company has several people with us, such as the owner, purchasers and a bookkeeper.
  seems:
    title: Email customers about a product recall
    description: When a batch is recalled, email each customer who received it. A customer has several contacts, such as the owner, purchasers, the site and billing, and some have opted out of mail.
    open: Which of a customer's contacts get a recall notice.
- language: es
  later: ru
  summary: Plazo de devolución
  question: ¿Desde cuándo se cuentan los 30 días para devolver un producto?
  chosen: Desde la entrega de cada paquete
  rejected: Desde la fecha del pedido
  keywords:
    [
      "return window, 30 days, deadline, delivery date, each parcel, partial shipment, send back, RMA, exchange, eligibility",
      "срок возврата, 30 дней, отсчёт, дата доставки, получение, посылка, частичная отгрузка, вернуть товар, обмен, претензия",
      "plazo de devolución, 30 días, cómputo, fecha de entrega, recepción, paquete, envío parcial, cambio, desistimiento, RMA",
    ]
  applies:
    title: Показывать, до какого числа можно вернуть
    description: В заказе у каждой позиции нужно показать последний день, когда её примут обратно. На это даётся 30 дней. Заказ часто приезжает частями, с разницей в пару недель.
  seems:
    title: Срок гарантии на заменённый товар
    description: Показывать дату окончания годовой гарантии у товара, который мы выдали взамен сломанного. Между доставкой первого и заменой может пройти почти весь срок.
    open: Whether the warranty starts again with a replacement.
- later: ru
  summary: Test orders inflate revenue
  question: Do cancelled orders count in sales figures?
  chosen: No, they are left out of every sales figure, also for past periods
  rejected: Yes, in the period when they were placed
  keywords:
    [
      "cancelled orders, voided, revenue, turnover, sales figures, exclude, retroactive, reports, dashboard, bestsellers, targets, commission",
      "отменённые заказы, аннулированные, выручка, оборот, продажи, исключить, задним числом, отчёты, статистика, рейтинг товаров, план, комиссия",
      "pedidos cancelados, anulados, ingresos, facturación, ventas, excluir, retroactivo, informes, estadísticas, más vendidos, objetivos, comisiones",
    ]
  applies:
    title: Средний чек по месяцам
    description: Добавить в отчёт о продажах средний чек за каждый месяц. Примерно каждую десятую покупку потом аннулируют, иногда уже в следующем месяце.
  seems:
    title: Выработка сборщиков за месяц
    description: Для расчёта зарплаты нужен отчёт, сколько заказов собрал каждый сборщик. Часть заказов оказывается отменённой во время сборки или после неё.
    open: Whether cancelled orders count towards a picker's output.
- later: ru
  summary: Reps give away too much
  question: How large a price cut may a rep give without approval?
  chosen: Up to ten percent in any form, and more needs the head of sales
  rejected: Any, with a reason
  keywords:
    [
      "rep discount, price cut, manual override, ten percent, limit, approval, head of sales, quote, special price, free goods",
      "скидка менеджера, снижение цены, ручная цена, десять процентов, лимит, согласование, руководитель продаж, предложение, спеццена, бесплатный товар",
      "descuento del comercial, rebaja, precio manual, diez por ciento, límite, aprobación, jefe de ventas, presupuesto, precio especial, regalo",
    ]
  applies:
    title: Ручная цена в коммерческом предложении
    description: Менеджер должен иметь возможность вписать в предложении свою цену вместо каталожной. Слишком сильно снижать её без разрешения начальства нельзя.
  seems:
    title: Согласование списаний на складе
    description: Кладовщик списывает испорченный товар вручную, без всякого лимита. Крупные списания должны уходить на согласование.
    open: From which size a write-off needs approval, and whose.
- later: es
  summary: Export opens wrongly in Excel
  question: In which format do staff download tables?
  chosen: Always as an Excel workbook, never CSV
  rejected: As CSV
  keywords:
    [
      "export, download, file format, Excel, XLSX, CSV, spreadsheet, workbook, table, report, list, encoding",
      "экспорт, выгрузка, скачать, формат файла, Excel, XLSX, CSV, таблица, отчёт, список, кодировка, эксель",
      "exportar, descargar, formato, Excel, XLSX, CSV, hoja de cálculo, libro, tabla, informe, listado, codificación",
    ]
  applies:
    title: Bajar el inventario a un archivo
    description: Los jefes de almacén quieren un botón para guardar en un archivo la lista de existencias que ven en pantalla, con las mismas columnas. Unos hablan de CSV y otros de PDF o de hoja de cálculo.
  seems:
    title: Exportar las remesas para el banco
    description: Hay que exportar la tabla de pagos a proveedores en un archivo que el portal del banco pueda cargar. Trabajamos con dos bancos y cada uno admite varios formatos.
    open: Which file format the bank gets.
- later: es
  summary: Customer moves to another rep
  question: Who gets the commission on an order when the customer has changed reps?
  chosen: The rep who had the customer when the order was placed
  rejected: The current rep
  keywords:
    [
      "commission, sales rep, reassignment, account manager, handover, territory, attribution, bonus, order date, rep leaves, sales credit",
      "комиссия, вознаграждение, торговый представитель, смена менеджера, передача клиента, территория, бонус, дата заказа, увольнение, зачёт продаж",
      "comisión, comercial, vendedor, reasignación, traspaso de cartera, zona, atribución, incentivo, fecha del pedido, baja del comercial",
    ]
  applies:
    title: Liquidación mensual de los vendedores
    description: Calcular cada mes el 3 % que cobra cada vendedor por los pedidos cobrados en ese mes. En enero se repartieron de nuevo las carteras, y muchos pedidos de diciembre se cobraron después.
  seems:
    title: Tareas abiertas al reasignar un cliente
    description: Al reasignar un cliente a otro comercial, sus llamadas y visitas pendientes se quedan sin dueño visible. Algunas ya están concertadas con el comercial anterior. No deben perderse.
    open: Whether open calls and visits move to the new rep or stay with the old one.
