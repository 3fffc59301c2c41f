import { listOrders } from "./orders";
