export const listOrders = () => [];
